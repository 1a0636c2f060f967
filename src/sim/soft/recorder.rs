//! Recording a soft body, whose particles grow in number as it tears.

use std::io;
use std::sync::Arc;

use crate::diag::{Diagnostic, Findings};
use crate::recording::{Entity, Point, Points, Topology, channel};
use crate::sim::engine::SoftBodyView;

/// A body with no limit of its own is called rubbery once an edge has grown by this share.
/// The second is for elastic solids, whose edges stretch that far for an instant as they land.
const STRETCH_WARNING_SHARES: [f64; 2] = [0.5, 1.0];

#[derive(Default)]
pub(super) struct SoftRecorder {
    /// Positions and velocities.
    frames: Vec<[Vec<Point>; 2]>,
    rest_volume: f64,
    pinned: Vec<bool>,
    /// With their lengths at rest.
    edges: Vec<([u32; 2], f64)>,
    /// The most that an edge has grown, as a share of its length, and when.
    pub worst_stretch: [f64; 2],
}

impl SoftRecorder {
    pub fn record(&mut self, soft: SoftBodyView, time: f64, entity: &mut Entity) {
        let (positions, [volume, rest_volume]) = (soft.positions(), soft.volumes());
        let has_torn = self.frames.last().is_none_or(|[last, _]| last.len() != positions.len());
        if has_torn && soft.body().character.is_none() {
            self.edges = soft.edges();
        }
        if time <= 0.0 {
            self.rest_volume = rest_volume;
            self.pinned =
                (0..soft.count() as u32).map(|particle| soft.is_pinned(particle)).collect();
        }
        for ([a, b], rest) in &self.edges {
            let stretch = (positions[*a as usize] - positions[*b as usize]).norm() / rest - 1.0;
            if stretch > self.worst_stretch[0] {
                self.worst_stretch = [stretch, time];
            }
        }
        self.frames.push(
            [positions, soft.velocities()].map(|all| all.iter().map(|v| v.cast().into()).collect()),
        );
        let [center, velocity] = soft.center();
        entity.push(channel::CENTER, center);
        entity.push(channel::VELOCITY, velocity);
        entity.push(channel::VOLUME, volume);
        entity.push(channel::POINT_COUNT, soft.count() as u32);
    }

    pub fn finish(
        mut self,
        soft: SoftBodyView,
        entity: &mut Entity,
        findings: &mut Findings,
    ) -> io::Result<()> {
        self.check_stretch(soft, findings);
        let mut points = Points::new(soft.count(), self.frames.len(), false)?;
        for frame in self.frames {
            for (known, frames) in frame.iter().zip([&mut points.positions, &mut points.velocities])
            {
                frames.push(|all| {
                    all[..known.len()].copy_from_slice(known);
                    (known.len()..all.len())
                        .for_each(|copy| all[copy] = all[soft.parents()[copy] as usize]);
                })?;
            }
        }
        self.pinned.resize(soft.count(), false);
        entity.set_points(points);
        entity.topology = Some(Arc::new(Topology {
            parents: soft.parents().to_vec(),
            triangles: soft.triangles().to_vec(),
            cells: soft.cells().to_vec(),
            segments: soft.segments().to_vec(),
            pinned: self.pinned,
            masses: soft.masses().to_vec(),
            rest_volume: self.rest_volume,
        }));
        Ok(())
    }

    fn check_stretch(&self, soft: SoftBodyView, findings: &mut Findings) {
        let (keys, [stretch, time]) = (&soft.body().properties, self.worst_stretch);
        let is_meant = keys.preset.is_some()
            || keys.can_tear()
            || keys.volume_preservation
                && (keys.material.volume_factor > 1.0 || !keys.animation.material.0.is_empty());
        let (remark, hint) = if keys.max_stretch > 0.0 && stretch > keys.max_stretch {
            (
                ", past its `max_stretch`",
                "what holds it is too far apart, or it is struck too hard: give it slack, or raise `steps_per_second`",
            )
        } else if keys.max_stretch == 0.0
            && stretch > STRETCH_WARNING_SHARES[usize::from(keys.is_elastic())]
            && !is_meant
        {
            (
                "",
                "the defaults are rubbery: give it a `preset`, such as `cotton`, or a `max_stretch`, such as 0.05",
            )
        } else {
            return;
        };
        let text = format!(
            "an edge of `{}` has stretched by {:.0} % at {time:.2} s{remark}",
            soft.body().name,
            100.0 * stretch
        );
        findings.push(Diagnostic::warning(soft.body().span, text).hint(hint));
    }
}
