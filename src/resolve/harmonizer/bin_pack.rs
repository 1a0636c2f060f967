//! The `bin_pack` harmonizer: members hand in bounds and get back a matrix.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::packer;
use crate::diag::{Diagnostic, Origin, OriginKind};
use crate::dialect::Dialect;
use crate::math::{Bounds, Mat3, Vec3};
use crate::property::{Array, Located, Positive, Real, Units, Vector, properties, same_word};
use crate::random::Generator;
use crate::resolve::{Place, Resolver, UnmeasuredShape};
use crate::template::TermKind;
use crate::yaml::{Entry, Node};

properties! {
    /// Stacks its members in a bin from the floor up, and rotates some by 90° about the up axis. A
    /// member's `pitch` is its bounding box as `[[min], [max]]`, or `local_aabb` for its own scaled
    /// bounds. Each member gets a matrix for a `transform` operator. A member that does not fit is
    /// left out, with a warning.
    pub struct BinPack {
        /// The size of the bin, which is centred on the origin.
        bin_size: Located<Vector<Positive>>;
    }
}

impl Resolver<'_> {
    pub(super) fn pack(
        &mut self,
        name: &str,
        bin: &BinPack,
        members: &[Place],
        pitches: &[Node],
        generator: &mut Generator,
    ) -> Option<Vec<Node>> {
        let units = self.units()?;
        let bounds: Vec<Option<Bounds>> = members
            .iter()
            .zip(pitches)
            .map(|(&m, pitch)| self.pitched_bounds(m, pitch, &units))
            .collect();
        let bounds: Vec<Bounds> = bounds.into_iter().collect::<Option<_>>()?;

        // The packer's axes are the two level ones, then up.
        let [first, second] = units.up_axis.level();
        let axes = [first, second, units.up_axis.index()];
        let mut order: Vec<usize> = (0..members.len()).collect();
        order.shuffle(generator);
        let sizes: Vec<[f64; 3]> =
            order.iter().map(|&at| axes.map(|a| bounds[at].size()[a])).collect();
        let packed_boxes = packer::pack(axes.map(|axis| bin.bin_size[axis]), &sizes);
        // Mirroring the layout keeps the largest from always standing in one corner.
        let signs = [generator.random(), generator.random(), false]
            .map(|flip| if flip { -1.0 } else { 1.0 });

        let mut matrices = vec![Node::invalid(); members.len()];
        for (&at, packed) in order.iter().zip(&packed_boxes) {
            let (mut turn, mut center) = (Mat3::identity(), Vec3::zeros());
            match packed {
                Some(packed) => {
                    for (along, axis) in axes.into_iter().enumerate() {
                        center[axis] =
                            signs[along] * (packed.center[along] - bin.bin_size[axis] / 2.0);
                    }
                    if packed.is_turned {
                        turn.swap_columns(first, second);
                        turn[(first, second)] = -1.0;
                    }
                }
                None => drop(self.left_out.insert(members[at].instance)),
            }
            let origin = Origin::with_kind(self.term_at(members[at]).span, OriginKind::Drawn);
            matrices[at] = matrix(&turn, center - turn * bounds[at].center(), origin);
        }
        let fitted = packed_boxes.iter().flatten().count();
        if fitted < members.len() {
            let text = format!(
                "only {fitted} of {} fit in `{name}`; the rest are left out",
                members.len()
            );
            let warning = Diagnostic::warning(bin.bin_size.origin, text).by_chance();
            self.findings
                .push(warning.hint("make the bin larger, or the members fewer or smaller"));
        }
        Some(matrices)
    }

    fn pitched_bounds(&mut self, member: Place, pitch: &Node, units: &Units) -> Option<Bounds> {
        if pitch.text().is_some_and(|word| same_word(word, "local_aabb")) {
            let name = self.instances[member.instance].name.clone();
            let keys = self.shape_of(member);
            let shape = UnmeasuredShape { name, keys, units: units.clone() };
            let Some(bounds) = self.inputs.shapes.get(&shape) else {
                self.unmeasured.push(shape);
                return None;
            };
            return bounds.or_else(|| {
                let error =
                    Diagnostic::error(pitch.origin, "`local_aabb` finds no shape to measure here");
                self.findings
                    .fail(error.hint("use it in a valid geometry, or write `[[min], [max]]`"))
            });
        }
        let doc = "The member's bounds as `[[min], [max]]`, or the word `local_aabb`.";
        let [min, max] =
            self.read(|reader| reader.read::<Array<Vector<Real>, 2>>("pitch", doc, pitch))?;
        if (max - min).min() < 0.0 {
            let error = Diagnostic::error(pitch.origin, "these bounds end before they start");
            return self.findings.fail(error.hint("write the least x, y and z first"));
        }
        Some(Bounds { min, max })
    }

    /// The keys of a geometry that decide its size. Its other operators are not evaluated, since
    /// one of them is waiting for this.
    fn shape_of(&mut self, member: Place) -> Node {
        let (instance, outside) = (member.instance, self.operators_outside(member));
        let root = Place { instance, term: 0 };
        let term = self.term_at(root);
        let shapes = self.inputs.shapes;
        let is_shape_key = |key: &str| shapes.is_shape_key(key);
        let mut entries = self.fields(root, term.fields().iter().filter(|f| is_shape_key(&f.key)));
        let used = self.used(instance);
        let used = used.iter().flat_map(Node::entries);
        entries
            .extend(used.filter(|e| is_shape_key(&e.key) && term.field(&e.key).is_none()).cloned());

        let operators = term.field("transform_operators").map(|f| Place { term: f.term, ..root });
        let scales = match operators.map(|place| (place, &self.term_at(place).kind)) {
            Some((place, TermKind::List(items))) => items
                .iter()
                .skip(outside)
                .filter_map(|&term| self.scale_operator(Place { term, ..place }))
                .collect(),
            Some((place, _)) => {
                let all = self.evaluate(place);
                all.items().unwrap_or(&[]).iter().filter(|item| is_scale(item)).cloned().collect()
            }
            None => Vec::new(),
        };
        entries.push(Entry::new("transform_operators", Node::list(scales, term.span.into())));
        Node::map(entries, term.span.into())
    }

    /// How many of its operators act on the whole bin. In an IRO file a scale above the member's
    /// does, so it must not count in the member's bounds as well.
    fn operators_outside(&self, member: Place) -> usize {
        let rest = self.term_at(member).path.strip_prefix("/transform_operators~");
        let position = rest.and_then(|rest| rest.split('/').next()?.parse().ok());
        position.filter(|_| self.template.dialect == Dialect::Iro).unwrap_or(0)
    }

    fn scale_operator(&mut self, place: Place) -> Option<Node> {
        match &self.term_at(place).kind {
            TermKind::Map(fields) if !fields.iter().any(|field| is_scale_key(&field.key)) => None,
            _ => Some(self.evaluate(place)).filter(is_scale),
        }
    }
}

fn is_scale_key(key: &str) -> bool {
    key.get(..5).is_some_and(|start| same_word(start, "scale"))
}

fn is_scale(operator: &Node) -> bool {
    operator.entries().iter().any(|entry| is_scale_key(&entry.key))
}

/// Four rows with the translation in the last, as the `transform` operator takes them.
fn matrix(turn: &Mat3, offset: Vec3, origin: Origin) -> Node {
    let row = |start: Vec3, last: f64| Node::reals([start.x, start.y, start.z, last], origin);
    let rows = turn.column_iter().map(|axis| row(axis.into(), 0.0));
    Node::list(rows.chain([row(offset, 1.0)]).collect::<Vec<_>>(), origin)
}
