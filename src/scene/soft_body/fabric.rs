//! Cloth and rope in physical units.

use crate::property::{Length, NonNegative, Positive, properties};
use crate::scene::geometry::Mass;

properties! {
    /// What a sheet, shell or rope is made of, whatever its resolution.
    pub struct Fabric {
        /// The thickness of a sheet or shell, or the diameter of a rope.
        #[since = 2]
        thickness: Option<Length<Positive>>;
        /// The mass of a sheet or shell in kg/m², used when there is no `mass`.
        #[since = 2]
        area_density: Option<Mass>;
        /// The mass of a rope in kg/m, used when there is no `mass`.
        #[since = 2]
        linear_density: Option<Mass>;
        /// Its bending moment per unit of curvature. For a sheet this is per metre of width, in N
        /// m, and for a rope it is in N m². It replaces `bend_frequency`.
        #[since = 2]
        bending_stiffness: Option<NonNegative>;
        /// Its tension divided by its strain: in N/m for a sheet or shell, and in N for a rope. It
        /// replaces `edge_frequency`.
        #[since = 2]
        stretch_stiffness: Option<Positive>;
    }
}

impl Fabric {
    pub fn is_written(&self) -> bool {
        let Fabric { thickness, area_density, linear_density, .. } = *self;
        [thickness, area_density, linear_density, self.bending_stiffness, self.stretch_stiffness]
            .iter()
            .any(Option::is_some)
    }
}
