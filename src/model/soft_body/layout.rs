//! A soft body's kind and sizes as a lattice. Nothing is allocated before it is known to fit.

use std::sync::Arc;

use crate::asset::FlattenedScene;
use crate::diag::{Diagnostic, Origin, Spanned, listed, nearest};
use crate::math::{Mat3, UpAxis, Vec3};
use crate::mesh::{Bottle, Lattice, Primitive, Solid, Welded, edges_of};
use crate::model::files::asset_map;
use crate::model::shape::SIZES;
use crate::model::{Built, Files, Motion, soft_geometry};
use crate::property::{AsKeyword, same_word};
use crate::scene::{self, Named, Scene, SoftKind};

pub(in crate::model) const MAX_PARTICLES: usize = 200_000;
/// In metres. Two bodies that touch are then drawn within a millimetre of each other.
const MAX_UNDRAWN_RADIUS: f64 = 0.0005;
const SIZE_KEYS: [&str; 8] = ["half_extents", "size", "radius", "axis", "b", "a", "fit", "mesh"];

/// Each as a geometry of that subtype has it by default: a primitive, its radius and its height.
static BASIC_SHAPES: [(&str, Primitive, [f64; 2]); 9] = [
    ("cube", Primitive::Cube, [1.0, 1.0]),
    ("sphere", Primitive::Sphere, [0.5, 0.5]),
    ("cylinder", Primitive::Cylinder, [0.5, 1.0]),
    ("cone", Primitive::Cone, [0.5, 1.0]),
    ("capsule", Primitive::Capsule { height: 2.0 }, [0.5, 0.5]),
    ("plane", Primitive::Plane, [1.0, 1.0]),
    ("disk", Primitive::Disk, [0.5, 1.0]),
    ("torus", Primitive::Torus { tube: 0.5 }, [0.5, 0.5]),
    (
        "bottle",
        Primitive::Bottle(Bottle { base: 0.5, neck: 0.25, horizontal: 0.5, vertical: 0.5 }),
        [1.0, 1.0],
    ),
];

#[derive(Clone, Debug)]
pub struct SoftLayout {
    /// About the body's origin, with its scale applied.
    pub lattice: Arc<Lattice>,
    pub scale: Vec3,
    /// The usual distance between neighbours.
    pub spacing: f64,
    /// Of all its cells together.
    pub cell_volume: f64,
    pub particle_radius: f64,
    /// Its skin collides, in place of its cells.
    pub skin_collides: bool,
    /// The file that it was made from.
    pub asset: Option<Arc<FlattenedScene>>,
}

struct LatticeBuilder<'a> {
    named: &'a Named,
    soft: &'a scene::SoftBody,
    up: UpAxis,
    scale: Vec3,
}

fn refuse<T>(at: impl Into<Origin>, text: impl Into<String>, hint: impl Into<String>) -> Built<T> {
    Err(Diagnostic::error(at, text).hint(hint).into())
}

impl SoftLayout {
    pub(in crate::model) fn of(
        named: &Named,
        soft: &scene::SoftBody,
        scene: &Scene,
        files: Files,
    ) -> Built<SoftLayout> {
        let scale = Motion::new(&soft.placing, &soft.animation.operators.0).at(0.0).scale;
        let builder = LatticeBuilder { named, soft, up: scene.units.up_axis, scale };
        let (lattice, asset) = match soft.shape.kind {
            SoftKind::Cuboid => (builder.cuboid()?, None),
            SoftKind::Cloth => (builder.cloth()?, None),
            SoftKind::ClothTube => (builder.tube()?, None),
            SoftKind::Sphere => (builder.sphere(), None),
            SoftKind::Rope => (builder.rope()?, None),
            kind @ (SoftKind::Volumetric | SoftKind::Trimesh) => {
                let (surface, asset) = builder.surface(scene, files)?;
                let is_solid = kind == SoftKind::Volumetric;
                (
                    if is_solid {
                        builder.volumetric(surface, asset.as_deref())?
                    } else {
                        builder.trimesh(surface)?
                    },
                    asset,
                )
            }
        };
        let spacing = builder.spacing(&lattice)?;
        let thickness = soft.preset.map_or(0.5, |preset| preset.proportions().thickness);
        let written = Some(soft.shape.particle_radius).filter(|&radius| radius > 0.0);
        // Only a rope is drawn with its radius. Anything else would seem to float by that much.
        let most = if lattice.is_rope() { f64::MAX } else { MAX_UNDRAWN_RADIUS };
        let particle_radius = written.unwrap_or((thickness * spacing).min(most));
        // So would a skin, on the cells that stick out of it.
        let is_left_open = named.keys.get("skin_collision").is_none() && written.is_none();
        Ok(SoftLayout {
            scale,
            spacing,
            cell_volume: lattice.cells.iter().map(|&cell| lattice.cell_volume(cell)).sum(),
            particle_radius,
            skin_collides: lattice.skin.is_some() && (soft.shape.skin_collision || is_left_open),
            lattice: Arc::new(lattice),
            asset,
        })
    }

    /// The skin of a character, which has no thickness.
    pub(in crate::model) fn of_character(
        named: &Named,
        lattice: Lattice,
        scale: Vec3,
        asset: Arc<FlattenedScene>,
    ) -> Built<SoftLayout> {
        let (particles, size) = (lattice.particles(), lattice.surface.bounds().size().max());
        if particles > MAX_PARTICLES {
            let text = format!(
                "`{}` has {particles} vertices, and the limit is {MAX_PARTICLES}",
                named.name
            );
            return refuse(named.span, text, "export it with fewer, as without subdivision");
        }
        if !SIZES.contains(&size) || lattice.surface.area() <= 0.0 {
            let (least, most) = (SIZES.start(), SIZES.end());
            let text =
                format!("`{}` is flattened, or is not {least} to {most} m across", named.name);
            return refuse(named.span, text, "check `fit` and each `scale`");
        }
        Ok(SoftLayout {
            spacing: (lattice.surface.area() / particles as f64).sqrt(),
            lattice: Arc::new(lattice),
            scale,
            cell_volume: 0.0,
            particle_radius: 0.0,
            skin_collides: false,
            asset: Some(asset),
        })
    }

    pub fn particles(&self) -> usize {
        self.lattice.particles()
    }

    pub fn size(&self) -> Vec3 {
        self.lattice.surface.bounds().size()
    }

    /// A box around it as it starts, particles' thickness included.
    pub(in crate::model) fn hull(&self) -> Solid {
        let bounds = self.lattice.surface.bounds().grown(self.particle_radius);
        Solid::new(Primitive::Cube, Mat3::from_diagonal(&bounds.size()), bounds.center())
    }
}

impl LatticeBuilder<'_> {
    fn fits(&self, particles: f64, key: &str, hint: &str) -> Built<()> {
        if particles <= MAX_PARTICLES as f64 {
            return Ok(());
        }
        let text = format!("this makes {particles:.0} particles, and the limit is {MAX_PARTICLES}");
        refuse(self.named.place_of(&[key]), text, hint)
    }

    fn cells<const N: usize>(&self) -> Built<[u32; N]> {
        let Spanned { value: cells, origin } = &self.soft.shape.cells;
        if cells.len() != 1 && !(N..=3).contains(&cells.len()) {
            let kind = self.soft.shape.kind.word();
            let text = format!("`cells` has {} numbers, and a {kind} takes {N}", cells.len());
            return refuse(*origin, text, "write one for each axis, as in [4, 4, 4]");
        }
        let cells = std::array::from_fn(|axis| cells[axis % cells.len()].max(1) as u32);
        let particles = cells.iter().map(|&cells| f64::from(cells + 1)).product();
        self.fits(particles, "cells", "use fewer `cells`").map(|()| cells)
    }

    fn cuboid(&self) -> Built<Lattice> {
        Ok(Lattice::cuboid(self.soft.shape.half_extents * 2.0, self.cells()?, self.up)
            .scaled(self.scale))
    }

    fn cloth(&self) -> Built<Lattice> {
        let size = self.soft.shape.size;
        let sides = (0..3).filter(|&axis| size[axis] > 0.0).map(|axis| Vec3::ith(axis, size[axis]));
        let Ok(sides) = sides.collect::<Vec<_>>().try_into() else {
            let text = "exactly one component of a cloth's `size` must be 0";
            return refuse(size.origin, text, "the other two name its plane: [1, 1, 0] is in XY");
        };
        Ok(Lattice::cloth(sides, self.cells()?, self.up).scaled(self.scale))
    }

    fn tube(&self) -> Built<Lattice> {
        let (shape, [around, along]) = (&self.soft.shape, self.cells()?);
        if shape.axis.norm() < *SIZES.start() {
            return refuse(
                self.named.place_of(&["axis"]),
                "this tube has no length",
                "`axis` is where it ends",
            );
        }
        Ok(Lattice::tube(shape.axis, shape.radius, around.max(3), along).scaled(self.scale))
    }

    fn sphere(&self) -> Lattice {
        Lattice::sphere(self.soft.shape.radius, self.soft.shape.subdivisions, self.up)
            .scaled(self.scale)
    }

    fn rope(&self) -> Built<Lattice> {
        let shape = &self.soft.shape;
        self.fits(*shape.particles as f64, "particles", "use fewer `particles`")?;
        Ok(Lattice::rope(shape.a, shape.b, *shape.particles as u32).scaled(self.scale))
    }

    /// The body's `mesh`, cleaned and at its full size.
    fn surface(&self, scene: &Scene, files: Files) -> Built<(Welded, Option<Arc<FlattenedScene>>)> {
        if let Some(surface) = soft_geometry::basic_surface(self.named, self.soft, scene, files) {
            return Ok((surface?, None));
        }
        let shape = &self.soft.shape;
        let names = || BASIC_SHAPES.iter().map(|(name, ..)| *name);
        let choices = || format!("name a mesh file, or one of {}", listed(names()));
        let Some(mesh) = &shape.mesh else {
            let text = format!("a {} needs a `mesh`", shape.kind.word());
            return refuse(self.named.place_of(&["kind"]), text, choices());
        };
        let (mut surface, map, asset) = match BASIC_SHAPES
            .iter()
            .find(|(name, ..)| same_word(mesh, name))
        {
            Some(&(_, ref primitive, [radius, height])) => {
                let mut surface = Welded::of(primitive.surfaces().iter());
                surface.transform(&Mat3::from_diagonal(&Vec3::new(radius, height, radius)));
                let longest = surface.bounds().size().max();
                // A cube of twelve triangles could not bend.
                if shape.kind == SoftKind::Trimesh {
                    surface.refine(0.2 * longest, MAX_PARTICLES);
                }
                (surface, self.up.upright() * shape.fit.map_or(1.0, |fit| fit / longest), None)
            }
            None if !mesh.contains(['.', '/']) => {
                let hint = nearest(mesh, names())
                    .map_or_else(choices, |near| format!("did you mean `{near}`?"));
                return refuse(
                    mesh.origin,
                    format!("`{}` is no file or basic shape", mesh.value),
                    hint,
                );
            }
            None => {
                let asset = files.mesh(mesh, self.up)?;
                let mut surface = match shape.kind {
                    SoftKind::Trimesh => asset.mesh.welded.in_file_order(&asset.mesh.surfaces),
                    _ => asset.mesh.welded.clone(),
                };
                if !asset.mesh.has_own_uvs {
                    surface.project_uvs(asset.units.map_or(self.up, |units| units.up));
                }
                (surface, asset_map(&asset, shape.fit, &scene.units, scene.dialect), Some(asset))
            }
        };
        surface.transform(&(Mat3::from_diagonal(&self.scale) * map));
        surface.orient();
        self.check_size(
            if surface.faces.is_empty() { 0.0 } else { surface.bounds().size().max() },
            "it is",
        )?;
        Ok((surface, asset))
    }

    fn trimesh(&self, surface: Welded) -> Built<Lattice> {
        let hint = "use a coarser mesh, or `kind: volumetric` with `skin: true`";
        self.fits(surface.positions.len() as f64, "mesh", hint)?;
        Ok(Lattice::shell(surface))
    }

    fn volumetric(&self, mut surface: Welded, asset: Option<&FlattenedScene>) -> Built<Lattice> {
        let (cell_size, at) = (*self.soft.shape.cell_size, self.named.place_of(&["mesh"]));
        let hint = "close it, or use `kind: trimesh`, which needs no inside";
        let file = self.soft.shape.mesh.as_ref().map_or("", |mesh| &mesh.value);
        let unfit = |fault: &str, hint: &str| {
            let error = Diagnostic::error(at, format!("the mesh `{file}` {fault}"));
            Err(error.hint(hint).about(file).into())
        };
        match surface.open_edges() {
            0 if surface.volume() > 1e-9 * surface.bounds().size().max().powi(3) => {}
            0 => return unfit("is flat, so it cannot be filled", hint),
            open => {
                return unfit(&format!("has {open} open edges, so it cannot be filled"), hint);
            }
        }
        self.fits(
            Lattice::particles_to_fill(&surface, cell_size),
            "cell_size",
            "raise `cell_size`",
        )?;
        let Some(mut lattice) = Lattice::fill(&surface, cell_size, self.up) else {
            let hint =
                "join or remove the parts of it that meet along an edge, or change `cell_size`";
            return unfit("cannot be filled with cells", hint);
        };
        if let Some(asset) = asset.filter(|_| !self.soft.shape.skin) {
            lattice.surface.transfer_from(&surface, asset.mesh.has_own_uvs);
        }
        // A skin bends and tears only at its vertices.
        surface.refine(cell_size * if self.soft.can_tear() { 0.5 } else { 1.0 }, MAX_PARTICLES);
        Ok(Lattice { skin: self.soft.shape.skin.then_some(surface), ..lattice })
    }

    /// The pitch of a grid, or the mean edge of another surface.
    fn spacing(&self, lattice: &Lattice) -> Built<f64> {
        let edges = if lattice.is_rope() {
            lattice.edges.clone()
        } else {
            edges_of(lattice.surface.triangles())
        };
        let spacing = match self.soft.shape.kind {
            SoftKind::Cuboid | SoftKind::Cloth | SoftKind::ClothTube => {
                lattice.lengths(&edges).fold(f64::MAX, f64::min)
            }
            _ => lattice.lengths(&edges).sum::<f64>() / edges.len() as f64,
        };
        self.check_size(spacing, "its cells are").map(|()| spacing)
    }

    fn check_size(&self, size: f64, subject: &str) -> Built<()> {
        if SIZES.contains(&size) {
            return Ok(());
        }
        let text = format!(
            "{subject} {} m across, outside {} to {} m",
            size as f32,
            SIZES.start(),
            SIZES.end()
        );
        refuse(
            self.named.place_of(&SIZE_KEYS),
            text,
            "check its size, each `scale`, and `meters_per_unit`",
        )
    }
}
