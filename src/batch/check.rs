//! Everything that a bake does before it simulates, for several variants.

use super::Options;
use crate::diag::{Diagnostics, Findings, Severity};
use crate::pipeline::{Overview, SceneFile};

/// How many of a scene's own variants are looked at. Asking for a number looks at them all.
const MAX_BY_DEFAULT: usize = 50;

/// What checking a scene found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// Every mistake, warning and note.
    pub diagnostics: Diagnostics,
    /// The first variant, unless there is an error.
    pub overview: Option<Overview>,
    /// How many variants were looked at.
    pub variants: u64,
}

/// Finds a scene's mistakes without simulating it, those that only some draws would bring included.
pub fn check(file: &SceneFile, options: &Options) -> Checked {
    let formats = options.formats.as_deref();
    let first = file.prepare(options.first_index());
    let most = if options.takes_the_scenes_variants() { MAX_BY_DEFAULT } else { usize::MAX };
    let wanted = options.indices(first.variant_count());
    let others = wanted.iter().take(most).skip(1);

    let mut checked = Checked { diagnostics: Diagnostics::default(), overview: None, variants: 0 };
    let mut told = Findings::default();
    for mut prepared in std::iter::once(first).chain(others.map(|index| file.prepare(index))) {
        prepared.check_options(formats, false);
        file.check_twins(&mut prepared, formats, &options.stop);
        checked.diagnostics.extend(file.publish(&told.absorb(&prepared.findings), prepared.index));
        checked.overview = checked.overview.or_else(|| prepared.overview(formats));
        checked.variants += 1;
    }
    checked.overview.iter_mut().for_each(|overview| overview.variants = wanted.count);
    checked.diagnostics.extend(file.check_draw_bounds(&told));
    if options.strict {
        checked.diagnostics = checked.diagnostics.strictly();
    }
    checked.overview.take_if(|_| checked.diagnostics.count(Severity::Error) > 0);
    checked
}
