//! A prim's transform, from its operators and those of its ancestors.

use super::prim::Prim;
use crate::math::{Mat4, Rotation, Vec3, quaternion, turn};

impl<'a> Prim<'a> {
    /// Those from the last reset on, since it undoes those before it.
    fn operators(&self) -> Vec<String> {
        let checked = |name: String| super::paths::check(&name).map(|()| name);
        let mut names: Vec<String> =
            self.or_note(self.tokens("xformOpOrder").into_iter().map(checked).collect());
        names.split_off(names.iter().rposition(|name| name == RESET).unwrap_or(0))
    }

    /// Itself and the ancestors whose transforms it takes.
    fn transform_chain(&self) -> Vec<Prim<'a>> {
        let mut is_reset = false;
        self.ancestors()
            .take_while(|ancestor| {
                !std::mem::replace(
                    &mut is_reset,
                    ancestor.operators().iter().any(|name| name == RESET),
                )
            })
            .collect()
    }

    pub fn world(&self) -> Mat4 {
        let world = self
            .transform_chain()
            .iter()
            .fold(Mat4::identity(), |inner, ancestor| ancestor.local() * inner);
        (!world.iter().all(|part| part.abs() < 1e15))
            .then(|| self.fail("the transform is not finite"));
        world
    }

    /// The time codes at which its transform or an ancestor's has a sample, in order.
    pub fn motion_times(&self) -> Vec<f64> {
        let of = |ancestor: &Prim| -> Vec<f64> {
            let names = ancestor.operators().into_iter().filter(|name| name != RESET);
            let own = names.flat_map(|name| ancestor.sample_times(name.trim_start_matches(INVERT)));
            own.chain(ancestor.as_instance().into_iter().flat_map(|at| at.motion_times()).copied())
                .collect()
        };
        let mut times: Vec<f64> = self.transform_chain().iter().flat_map(of).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    /// Whether its transform to its parent changes.
    pub fn moves(&self) -> bool {
        let mut names = self.operators().into_iter().filter(|name| name != RESET);
        names.any(|name| self.varies(name.trim_start_matches(INVERT)))
            || self.as_instance().is_some_and(|instance| instance.motion_times().len() > 1)
    }

    pub fn local(&self) -> Mat4 {
        let operator = |name: &String| {
            let attribute = name.trim_start_matches(INVERT);
            let matrix = operator(attribute.split(':').nth(1)?, &self.numbers(attribute)?)
                .or_else(|| {
                    self.fail(format_args!("`{attribute}` is no transform that USD knows"));
                    None
                })?;
            if name.starts_with(INVERT) { matrix.try_inverse() } else { Some(matrix) }
        };
        let own: Mat4 =
            self.operators().iter().filter(|name| *name != RESET).filter_map(operator).product();
        self.as_instance().map_or(own, |instance| instance.transform(self.time) * own)
    }
}

const RESET: &str = "!resetXformStack!";
const INVERT: &str = "!invert!";

fn operator(kind: &str, values: &[f64]) -> Option<Mat4> {
    let (verb, axes) = kind.split_at(kind.find(['X', 'Y', 'Z']).unwrap_or(kind.len()));
    let axes: Vec<usize> = axes.chars().map(|letter| "XYZ".find(letter)).collect::<Option<_>>()?;
    let along = |rest: f64| match (values, &axes[..]) {
        (&[x, y, z], _) => Some(Vec3::new(x, y, z)),
        (&[value], &[axis]) => Some(Vec3::from_fn(|at, _| if at == axis { value } else { rest })),
        _ => None,
    };
    Some(match verb {
        "translate" => Mat4::new_translation(&along(0.0)?),
        "scale" => Mat4::new_nonuniform_scaling(&along(1.0)?),
        "rotate" => {
            let degrees = along(0.0)?;
            axes.iter()
                .fold(Rotation::identity(), |inner, &axis| {
                    turn(axis, degrees[axis].to_radians()) * inner
                })
                .to_homogeneous()
        }
        "orient" => quaternion(values.try_into().ok()?).to_homogeneous(),
        // USD's rows are our columns.
        "transform" if values.len() == 16 => Mat4::from_column_slice(values),
        _ => return None,
    })
}
