//! Draws of numbers. Where a parameter is a list, each component is drawn on its own.

use std::f64::consts::SQRT_2;

use super::{Drawn, Sampler, misfit};
use crate::diag::Origin;
use crate::property::{Form, Kind, NonNegative, OneOrMany, Positive, Reader, Real, properties};
use crate::yaml::{Node, Value};

/// One number, or a list of them.
#[derive(Clone, Debug)]
pub struct Numbers {
    values: Vec<f64>,
    is_list: bool,
    origin: Origin,
}

pub struct Each<K>(std::marker::PhantomData<K>);

impl<K: Kind<Value = f64>> Kind for Each<K> {
    type Value = Numbers;

    fn read(node: &Node, reader: &mut Reader) -> Option<Numbers> {
        let values = OneOrMany::<K>::read(node, reader)?;
        Some(Numbers { values, is_list: node.items().is_some(), origin: node.origin })
    }

    fn form() -> Form {
        OneOrMany::<K>::form()
    }
}

/// Draws once for each component. A lone number among lists stands for all of its components.
fn by_component<const N: usize>(
    sampler: &mut Sampler,
    parameters: [&Numbers; N],
    sample: impl Fn(&mut Sampler, [f64; N]) -> Result<Value, Box<crate::diag::Diagnostic>>,
) -> Drawn {
    let origin = sampler.origin;
    let mut component = |at: usize| {
        let values = parameters.map(|numbers| numbers.values[if numbers.is_list { at } else { 0 }]);
        sample(sampler, values).map(|value| Node::new(value, origin))
    };
    let mut lists = parameters.iter().filter(|numbers| numbers.is_list);
    let Some(length) = lists.next().map(|first| first.values.len()) else { return component(0) };
    if let Some(other) = lists.find(|other| other.values.len() != length) {
        let text =
            format!("this list has {} numbers, and an earlier one {length}", other.values.len());
        return misfit(other.origin, text, "give the lists of one draw the same length");
    }
    Ok(Node::list((0..length).map(component).collect::<Result<Vec<_>, _>>()?, origin))
}

properties! {
    /// A real number, uniform between two bounds.
    pub struct Range {
        /// One bound. With a list, each component is sampled separately.
        start: Each<Real>;
        /// The other bound.
        end: Each<Real>;
    }
}

impl Range {
    pub(super) fn sample(&self, sampler: &mut Sampler) -> Drawn {
        by_component(sampler, [&self.start, &self.end], |sampler, [start, end]| {
            Ok(sampler.between(start, end).into())
        })
    }
}

properties! {
    /// A whole number, uniform between two inclusive bounds. A fractional bound is truncated.
    pub struct Integer {
        /// The least value. With a list, each component is sampled separately.
        start: Each<Real>;
        /// The greatest value.
        end: Each<Real>;
    }
}

impl Integer {
    pub(super) fn sample(&self, sampler: &mut Sampler) -> Drawn {
        by_component(sampler, [&self.start, &self.end], |sampler, [start, end]| {
            let (start, end) = (start as i64, end as i64);
            if end < start {
                let text = format!("`end` is {end}, below `start`, which is {start}");
                return misfit(self.end.origin, text, "swap the two");
            }
            Ok(Value::Int(sampler.whole(start, end).into()))
        })
    }
}

properties! {
    /// A real number whose logarithm is uniform, so that each factor of ten is as likely as the
    /// next.
    pub struct LogRange {
        /// One bound. With a list, each component is sampled separately.
        start: Each<Positive>;
        /// The other bound.
        end: Each<Positive>;
    }
}

impl LogRange {
    pub(super) fn sample(&self, sampler: &mut Sampler) -> Drawn {
        by_component(sampler, [&self.start, &self.end], |sampler, [start, end]| {
            let value = sampler.edge(start, end);
            let value =
                value.unwrap_or(libm::exp(sampler.between(libm::log(start), libm::log(end))));
            Ok(value.clamp(start.min(end), start.max(end)).into())
        })
    }
}

properties! {
    /// A real number from a normal distribution. `min` and `max` truncate the distribution, so
    /// values do not pile up at the bounds.
    pub struct Normal {
        /// The centre. With a list, each component is sampled separately.
        mean: Each<Real>;
        /// The standard deviation.
        std: Each<NonNegative>;
        /// No value is below this.
        min: Option<Each<Real>>;
        /// No value is above this.
        max: Option<Each<Real>>;
    }
}

impl Normal {
    pub(super) fn sample(&self, sampler: &mut Sampler) -> Drawn {
        let bound = |given: &Option<Numbers>, none: f64| {
            given.clone().unwrap_or(Numbers {
                values: vec![none],
                is_list: false,
                origin: sampler.origin,
            })
        };
        let (lowest, highest) =
            (bound(&self.min, f64::NEG_INFINITY), bound(&self.max, f64::INFINITY));
        by_component(
            sampler,
            [&self.mean, &self.std, &lowest, &highest],
            |sampler, [mean, std, min, max]| {
                if max < min {
                    let text = format!("`max` is {max}, below `min`, which is {min}");
                    return misfit(highest.origin, text, "swap the two");
                }
                let free = mean + std * sampler.standard_normal();
                if (min..=max).contains(&free) || std == 0.0 || sampler.edge((), ()).is_some() {
                    return Ok(free.clamp(min, max).into());
                }
                let cut = truncated_normal(
                    (min - mean) / std,
                    (max - mean) / std,
                    sampler.between(0.0, 1.0),
                );
                Ok((mean + std * cut).clamp(min, max).into())
            },
        )
    }
}

/// The point that has `share` of a standard normal's mass between `low` and `high` below it.
///
/// Drawing again until a value fits would never end for bounds far out in a tail.
fn truncated_normal(low: f64, high: f64, share: f64) -> f64 {
    // The cumulative function keeps its precision only in the lower tail.
    if low > 0.0 {
        return -truncated_normal(-high, -low, share);
    }
    let below = |z: f64| libm::erfc(-z / SQRT_2) / 2.0;
    let wanted = below(low) + share * (below(high) - below(low));
    let (mut low, mut high) = (low.max(-40.0).min(high), high.min(40.0));
    for _ in 0..64 {
        let middle = (low + high) / 2.0;
        if below(middle) <= wanted { low = middle } else { high = middle }
    }
    low
}
