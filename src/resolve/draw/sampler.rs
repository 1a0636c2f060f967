//! The source of one draw's randomness, which can also be told to land on the edges.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::diag::{Origin, OriginKind};
use crate::random::Generator;
use crate::resolve::Sampling;
use crate::yaml::{Entry, Node, Value};

pub(super) struct Sampler {
    pub generator: Generator,
    sampling: Sampling,
    /// The origin of what is drawn.
    pub origin: Origin,
}

impl Sampler {
    /// How far out a normal draw's edges are: one value in 16,000 lies beyond them.
    const NORMAL_EDGE: f64 = 4.0;

    pub fn new(generator: Generator, sampling: Sampling, origin: Origin) -> Sampler {
        Sampler { generator, sampling, origin }
    }

    /// The one of two ends to take, when edges are asked for.
    pub fn edge<T>(&self, low: T, high: T) -> Option<T> {
        match self.sampling {
            Sampling::Random(_) => None,
            Sampling::Edge(turn) => Some(if turn % 2 == 0 { low } else { high }),
        }
    }

    /// A uniform real between two ends, in either order.
    pub fn between(&mut self, start: f64, end: f64) -> f64 {
        match self.edge(start, end) {
            // A range from 0 never gives 0 itself, so it suits a property that must be above 0.
            Some(0.0) => (start + end) * 1e-3,
            Some(edge) => edge,
            None => {
                let value = start + (end - start) * self.generator.random::<f64>();
                value.clamp(start.min(end), start.max(end))
            }
        }
    }

    /// A uniform whole number, both ends included.
    pub fn whole(&mut self, low: i64, high: i64) -> i64 {
        self.edge(low, high).unwrap_or_else(|| self.generator.random_range(low..=high))
    }

    pub fn standard_normal(&mut self) -> f64 {
        let edge = self.edge(-Sampler::NORMAL_EDGE, Sampler::NORMAL_EDGE);
        edge.unwrap_or_else(|| self.generator.sample(StandardNormal))
    }

    /// One of `count` positions, in proportion to `weights` if there are any.
    pub fn position(&mut self, count: usize, weights: Option<&[f64]>) -> usize {
        match (self.sampling, weights) {
            (Sampling::Random(_), None) => self.generator.random_range(0..count as u64) as usize,
            (Sampling::Edge(turn), None) => turn % count,
            (sampling, Some(weights)) => {
                let possible: Vec<usize> = (0..count).filter(|&at| weights[at] > 0.0).collect();
                if let Sampling::Edge(turn) = sampling {
                    return possible[turn % possible.len()];
                }
                let mut left = self.between(0.0, weights.iter().sum());
                let reached = possible.iter().copied().find(|&at| {
                    left -= weights[at];
                    left < 0.0
                });
                reached.unwrap_or(possible[possible.len() - 1])
            }
        }
    }

    pub fn reals(&self, values: impl IntoIterator<Item = f64>) -> Node {
        Node::reals(values, self.origin)
    }
}

/// A value that a draw picked. It and its parts keep their own places, which say more than the draw's.
pub(in crate::resolve) fn picked(node: &Node) -> Node {
    let value = match &node.value {
        Value::List(items) => Value::List(items.iter().map(picked).collect()),
        Value::Map(entries) => Value::Map(
            entries
                .iter()
                .map(|entry| Entry { node: picked(&entry.node), ..entry.clone() })
                .collect(),
        ),
        scalar => scalar.clone(),
    };
    Node::new(value, Origin { kind: OriginKind::Drawn, ..node.origin })
}
