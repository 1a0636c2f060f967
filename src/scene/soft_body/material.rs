//! What a soft body is made of, and the tracks that change it.

use crate::property::{
    Declared, Fields, Form, Group, Kind, Layout, NonNegative, Range, Reader, Whole, keywords,
    numbers, properties,
};
use crate::scene::track::{Track, WrittenTrack};

numbers! {
    Frequency: Range::new(0.0, 10_000.0);
    DampingRatio: Range::new(0.0, 100.0);
    PoissonRatio: Range::new(0.0, 0.499);
    DampingRate: Range::new(0.0, 1000.0);
    Toughness: Range::new(1.0, Range::LARGEST);
}

keywords! {
    /// Which strains leave an edge with a new length.
    pub enum PlasticFlow {
        Both = "both",
        Compression = "compression",
        Tension = "tension",
    }
}

properties! {
    /// What a soft body is made of.
    pub struct SoftMaterial {
        /// The stiffness of the edges, as a spring's frequency in Hz. Cloth looks like rubber below
        /// several hundred Hz.
        edge_frequency: Frequency = 30;
        /// The damping ratio of the edges. At 1 they settle without oscillating.
        edge_damping: DampingRatio = 1;
        /// The stiffness of a sheet, shell or rope against bending, in Hz.
        bend_frequency: Frequency = 10;
        /// The damping ratio of bending.
        bend_damping: DampingRatio = 1;
        /// How firmly cells and closed surfaces keep their volume, in Hz.
        volume_frequency: Frequency = 30;
        /// The damping ratio of changes in volume.
        volume_damping: DampingRatio = 1;
        /// The volume that `volume_preservation` aims at, as a multiple of the starting volume.
        /// Above 1 the body inflates.
        volume_factor: NonNegative = 1;
        /// How firmly `shape_matching` restores the starting shape, in Hz.
        shape_matching_frequency: Frequency = 10;
        /// The damping ratio of `shape_matching`.
        shape_matching_damping: DampingRatio = 1;
        /// The stiffness of elastic cells, in Pa. It acts with the `corotational` and
        /// `neo_hookean` cell models.
        young_modulus: NonNegative = 10000;
        /// How much elastic cells swell sideways under a squeeze. Near 0.5 they keep their volume.
        poisson_ratio: PoissonRatio = 0.3;
        /// The damping ratio of elastic cells.
        elastic_damping: DampingRatio = 1;
        /// The rate, in 1/s, at which wobble dies away. Motion of the whole body is not slowed.
        deformation_damping: DampingRate = 0;
        /// The strain beyond which an elastic cell deforms permanently. 0 turns this off.
        plastic_yield: NonNegative = 0;
        /// The rate, in 1/s, at which a cell's strain beyond `plastic_yield` becomes permanent.
        plastic_creep: NonNegative = 1;
        /// The greatest permanent strain of a cell.
        plastic_max: NonNegative = 1;
        /// The strain beyond which an edge changes its length permanently. 0 turns this off.
        edge_plastic_yield: NonNegative = 0;
        /// The rate, in 1/s, at which an edge's strain beyond `edge_plastic_yield` becomes
        /// permanent.
        edge_plastic_creep: NonNegative = 1;
        /// The greatest permanent change in an edge's length, as a fraction of its starting length.
        edge_plastic_max: NonNegative = 0.5;
        /// Whether an edge deforms permanently under compression, under tension or under both.
        edge_plastic_flow: PlasticFlow = "both";
        /// An edge or elastic cell tears when it has stretched by this fraction of its length. 0
        /// turns this off.
        tear_strain: NonNegative = 0;
        /// The tension at which an edge tears, in kg unit/s². 0 turns this off.
        tear_force: NonNegative = 0;
        /// The time, in seconds, over which a load is averaged before it is tested for tearing.
        /// This keeps a brief jolt from tearing the body.
        tear_smoothing: NonNegative = 0;
        /// How many times stronger the undamaged inside of a solid is than its surface.
        interior_strength: Toughness = 1;
        /// The most edges that may tear in one step, which limits how fast a tear spreads. The most
        /// heavily loaded edges tear first, and the others hold however far they stretch. 0 means
        /// no limit.
        max_tears_per_step: Whole<0, { u32::MAX as u64 }> = 0;
        /// The fewest elements that a torn-off piece may have. At 0 the minimum is 10 triangles, 6
        /// cells or 3 rope segments.
        min_piece: Whole<0, { u32::MAX as u64 }> = 0;
    }
}

macro_rules! numbers_by_key {
    ($($key:ident)+) => {
        impl SoftMaterial {
            /// The value that a track named `key` drives.
            pub fn number(&mut self, key: &str) -> Option<&mut f64> {
                match key {
                    $(stringify!($key) => Some(&mut self.$key),)+
                    _ => None,
                }
            }
        }
    };
}

numbers_by_key! {
    edge_frequency edge_damping bend_frequency bend_damping volume_frequency volume_damping
    volume_factor shape_matching_frequency shape_matching_damping young_modulus poisson_ratio
    elastic_damping deformation_damping plastic_yield plastic_creep plastic_max edge_plastic_yield
    edge_plastic_creep edge_plastic_max tear_strain tear_force tear_smoothing interior_strength
}

impl SoftMaterial {
    pub fn has_key(key: &str) -> bool {
        Self::DECLARED.iter().any(|declared| declared.name() == key)
    }
}

/// The tracks of an `animation` that are named after material values.
#[derive(Clone, Debug, Default)]
pub struct MaterialTracks(pub Vec<(&'static str, Track<f64>)>);

fn real_valued() -> impl Iterator<Item = (Declared, Range)> {
    SoftMaterial::DECLARED.into_iter().filter_map(|declared| match (declared.form)() {
        Form::Number(range) => Some((declared, range)),
        _ => None,
    })
}

impl Group for MaterialTracks {
    fn take(fields: &mut Fields, reader: &mut Reader) -> Option<MaterialTracks> {
        let mut tracks = Vec::new();
        for (declared, range) in real_valued() {
            if let Some(entry) = fields.claim(declared.name()) {
                let track = reader.within(declared.name(), declared.doc, |reader| {
                    Track::read(&entry.node, reader, |node, reader| reader.number(node, range))
                });
                tracks.push(track.map(|track| (declared.name(), track)));
            }
        }
        tracks.into_iter().collect::<Option<_>>().map(MaterialTracks)
    }

    fn layout() -> Layout {
        let as_track = |(declared, _)| Declared {
            doc: "This material value over time. It replaces the constant value.",
            form: WrittenTrack::form,
            default: None,
            optional: || true,
            ..declared
        };
        let properties = real_valued().map(as_track).collect();
        Layout { name: "MaterialTracks", doc: "", properties, choices: Vec::new() }
    }
}
