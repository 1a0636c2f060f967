//! Draws. Each has a generator of its own, keyed by seed, variant and path.

mod choice;
mod color;
mod folder;
mod number;
mod sampler;
mod space;

pub use folder::Folders;

use super::harmonizer::Harmonized;
use super::{Place, Resolver};
use crate::diag::{Diagnostic, Origin, OriginKind, Severity};
use crate::property::{Group, tagged};
use crate::yaml::{Node, Value};
use sampler::Sampler;
pub(super) use sampler::picked;

tagged! {
    /// A random value. It can be written in place of any value, including one item of a list.
    pub enum Distribution by "distribution_type" {
        Range(number::Range) = "range",
        Integer(number::Integer) = "integer",
        LogRange(number::LogRange) = "log_range",
        Normal(number::Normal) = "normal",
        Set(choice::Set) = "set",
        Folder(folder::Folder) = "folder",
        Color(color::Hsv) = "color",
        Rotation(space::Orientation) = "rotation",
        Shell(space::Shell) = "shell",
        CameraFrustum(space::Frustum) = "camera_frustum" | "frustum",
        Harmonized(Harmonized) = "harmonized",
    }
}

impl Resolver<'_> {
    pub(super) fn draw(&mut self, place: Place, parameters: &Node) -> Option<Node> {
        let distribution = self.read(|reader| Distribution::read_alone(parameters, reader))?;
        let term = self.term_at(place);
        // A harmonizer decides for all its members at once, and may leave some out.
        if !self.inputs.kept.is_empty()
            && !matches!(distribution, Distribution::Harmonized(_))
            && let Some(&kept) = self.inputs.kept.get(self.path_of(place).as_str())
        {
            return Some(kept.clone());
        }
        let generator = self.key.generator(&[&self.instances[place.instance].name, &term.path]);
        let sampler = &mut Sampler::new(
            generator,
            self.sampling,
            Origin::with_kind(term.span, OriginKind::Drawn),
        );
        let drawn = match distribution {
            Distribution::Range(range) => range.sample(sampler),
            Distribution::Integer(integer) => integer.sample(sampler),
            Distribution::LogRange(range) => range.sample(sampler),
            Distribution::Normal(normal) => normal.sample(sampler),
            Distribution::Set(set) => {
                let split = self.split_for(&set.picking)?;
                set.sample(sampler, split.as_ref())
            }
            Distribution::Folder(folder) => {
                self.lists_folders = true;
                let keys = ["/texture_path", "/normal_path", "/roughness_path", "/material_path"];
                let is_for_looks = keys.iter().any(|key| term.path.ends_with(key));
                let split = self.split_for(&folder.picking)?;
                match folder.sample(
                    sampler,
                    split.as_ref(),
                    self.inputs.sources,
                    self.inputs.folders,
                ) {
                    // A missing sky or texture does not stop a bake.
                    Err(missing)
                        if is_for_looks && missing.origin != folder.picking.hold_out.origin =>
                    {
                        self.findings.push(Diagnostic { severity: Severity::Warning, ..*missing });
                        Ok(Node::new(Value::Null, sampler.origin))
                    }
                    drawn => drawn,
                }
            }
            Distribution::Color(color) => Ok(color.sample(sampler)),
            Distribution::Rotation(orientation) => Ok(orientation.sample(sampler)),
            Distribution::Shell(shell) => shell.sample(sampler, self.units()?.up_axis),
            Distribution::CameraFrustum(frustum) => {
                Ok(frustum.sample(sampler, &self.settings(&["screen_width", "screen_height"])?))
            }
            Distribution::Harmonized(member) => return self.harmonize(place, &member),
        };
        drawn.map_err(|error| self.findings.push(*error)).ok()
    }

    /// The inner `None` is for a draw that is not held out, and the outer one follows a mistake.
    fn split_for(&mut self, picking: &choice::Picking) -> Option<Option<choice::Split>> {
        if !*picking.hold_out {
            return Some(None);
        }
        let (text, hint) = match self.splits() {
            Some(split) if picking.slice.is_none() => return Some(Some(split)),
            Some(_) => {
                ("`hold_out` and `slice` both choose a share of the values", "keep one of the two")
            }
            None => (
                "`hold_out` needs `splits`",
                "add `splits: {train: 0.8, val: 0.1, test: 0.1}` to the scene",
            ),
        };
        self.findings.fail(Diagnostic::error(picking.hold_out.origin, text).hint(hint))
    }
}

/// A value, or why the draw's parameters do not fit together.
type Drawn = Result<Node, Box<Diagnostic>>;

fn misfit<T>(
    at: Origin,
    text: impl Into<String>,
    hint: impl Into<String>,
) -> Result<T, Box<Diagnostic>> {
    Err(Box::new(Diagnostic::error(at, text).hint(hint)))
}
