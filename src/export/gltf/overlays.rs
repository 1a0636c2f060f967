//! Force arrows, trails and axes, all under one node named `#overlays`.

use std::io;

use gltf::json::animation::Property;
use gltf::json::{Index, Node};

use super::GltfBuilder;
use super::morph_targets::VertexAnimation;
use crate::animated::overlays::{Marker, MarkerPart, TRAIL_OPACITY, Trail};
use crate::animated::{Material, Point};
use crate::material::AlphaMode;
use crate::math::Vec3;

impl GltfBuilder<'_> {
    pub(super) fn overlays(&mut self) -> io::Result<Option<Index<Node>>> {
        let (markers, trails) = (self.scene.markers()?, self.scene.trails()?);
        if markers.is_empty() && trails.is_empty() {
            return Ok(None);
        }
        let root = self.document.root.push(Node { name: Some(String::new()), ..Node::default() });
        markers.iter().for_each(|marker| self.marker(root, marker));
        trails.iter().for_each(|trail| self.tubes(root, trail));
        self.document.node(root).name = Some("#overlays".to_owned());
        Ok(Some(root))
    }

    fn marker(&mut self, root: Index<Node>, marker: &Marker) {
        let node = self.child(root, &marker.name);
        let (poses, scales): (Vec<_>, Vec<_>) = marker
            .frames
            .iter()
            .map(|(pose, size)| (self.reoriented(pose), [*size as f32; 3]))
            .unzip();
        self.animation.pose(&mut self.document, node, poses.into_iter());
        self.document.node(node).scale = Some(scales[0]);
        self.animation.key(&mut self.document, node, Property::Scale, &scales);
        for MarkerPart { name, primitive, radius, length, height } in &marker.parts {
            let part = self.child(node, name);
            let mesh = self.shape_mesh(primitive, None, &[Material::plain(marker.color, 1.0)]);
            let part = self.document.node(part);
            part.mesh = Some(mesh);
            part.scale = Some([radius, length, radius].map(|&size| size as f32));
            part.translation = Some([0.0, *height as f32, 0.0]);
        }
    }

    /// A three-sided tube behind each path. Lines would be smaller, but Blender renders none.
    fn tubes(&mut self, root: Index<Node>, trail: &Trail) {
        let &Trail { ref name, ref paths, radius, color } = trail;
        let ([stride, points], to_y_up) = (self.scene.trail_shape(), self.to_y_up);
        let ring = |path: &[Point], frame: usize| {
            let at =
                |frame: usize| to_y_up * Vec3::from(path[frame.min(path.len() - 1)].map(f64::from));
            let along = (at(frame + 1) - at(frame.saturating_sub(1)))
                .try_normalize(1e-12)
                .unwrap_or(Vec3::x());
            // Any fixed direction that paths seldom follow will do to turn the rings by.
            let side =
                along.cross(&Vec3::new(0.3, 1.0, 0.2)).try_normalize(1e-9).unwrap_or(Vec3::x())
                    * radius;
            let over = along.cross(&side) * 0.75f64.sqrt();
            [side, over - side / 2.0, -over - side / 2.0]
                .map(|corner| (at(frame) + corner).cast().into())
        };
        let positions = |frame: usize| {
            let rings = paths.iter().flat_map(|path| {
                (0..points).map(move |back| (path, frame.saturating_sub(back * stride)))
            });
            rings.flat_map(|(path, frame)| ring(path, frame)).collect()
        };
        let links = (0..paths.len() * points)
            .filter(|ring| ring % points != points - 1)
            .map(|ring| 3 * ring as u32);
        let sides = links
            .flat_map(|first| [0, 1, 2].map(|corner| [first + corner, first + (corner + 1) % 3]));
        let triangles: Vec<[u32; 3]> =
            sides.flat_map(|[a, b]| [[a, a + 3, b], [b, a + 3, b + 3]]).collect();

        let material = Material {
            alpha: TRAIL_OPACITY.into(),
            alpha_mode: AlphaMode::Blend,
            ..Material::plain(color, 1.0)
        };
        let node = self.child(root, name);
        let mesh = VertexAnimation {
            positions: &positions,
            moves: &|_| true,
            triangles: &triangles,
            uv_sets: &[],
            normals: None,
            material,
        };
        self.morph_targets(node, &mesh);
    }
}
