//! A formula as `first * second * scale + offset`, where only the first two differ among particles.
//!
//! A loop that uses the result can then do those last operations itself, while the numbers are in
//! its registers. They are regrouped, so the last bits may differ from the formula's own.

use super::function::{Binary, Unary};
use super::graph::{Input, Operation, Term};
use super::tape::{Slot, Uniforms};
use super::{Column, Results, Tape, TapeBuilder, Variable};

#[derive(Clone, Copy)]
struct ProductForm {
    varying: [Option<Term>; 2],
    scale: Term,
    offset: Term,
}

/// A vector of formulas in that form.
#[derive(Clone, Debug)]
pub struct Factored {
    pub tape: Tape,
    axes: [Axis; 3],
}

#[derive(Clone, Copy, Debug)]
struct Axis {
    has_position: bool,
    /// Results of the tape.
    others: [Option<usize>; 2],
    /// Uniform values.
    scale: usize,
    offset: usize,
}

/// One axis at one moment.
#[derive(Clone, Copy)]
pub struct Factors<'a> {
    /// Whether the position along this same axis is a factor.
    pub has_position: bool,
    /// The other factors. With the position there is at most one.
    pub others: [Option<&'a Column>; 2],
    pub scale: f64,
    pub offset: f64,
}

impl Factored {
    pub fn axis<'a>(&self, axis: usize, shared: &Uniforms, results: Results<'a>) -> Factors<'a> {
        let Axis { has_position, others, scale, offset } = self.axes[axis];
        let others = others.map(|result| Some(results.column(result?)));
        Factors { has_position, others, scale: shared.values[scale], offset: shared.values[offset] }
    }
}

impl TapeBuilder {
    /// The sum of each axis's terms. `None` if any formula asks for a velocity.
    pub fn factored(&mut self, axes: [&[Term]; 3]) -> Option<Factored> {
        let is_velocity = |operation: &Operation| {
            matches!(operation, Operation::Input(Input { variable: Variable::Velocity(_), .. }))
        };
        if self.operations.iter().any(is_velocity) {
            return None;
        }
        let (mut outputs, mut shared) = (Vec::new(), Vec::new());
        let mut axes = [0, 1, 2].map(|axis| {
            let sum = axes[axis].iter().copied().reduce(|a, b| self.binary(Binary::Add, a, b));
            let sum = sum.unwrap_or_else(|| self.constant(0.0));
            let ProductForm { varying, scale, offset } = self.factor(sum);
            let mut varying: Vec<Term> = varying.into_iter().flatten().collect();
            let coordinate =
                Operation::Input(Input { variable: Variable::Position(axis), is_past: false });
            let position = varying.iter().position(|term| self.operations[term.0] == coordinate);
            let has_position = position.map(|at| varying.remove(at)).is_some();
            let others = [0, 1].map(|at| {
                outputs.push(*varying.get(at)?);
                Some(outputs.len() - 1)
            });
            shared.extend([scale, offset]);
            Axis { has_position, others, scale: 0, offset: 0 }
        });
        let (tape, slots) = Tape::new(&self.operations, &outputs, &shared);
        for (axis, slots) in axes.iter_mut().zip(slots.chunks(2)) {
            let [Slot::Uniforms(scale), Slot::Uniforms(offset)] = *slots else { return None };
            (axis.scale, axis.offset) = (scale, offset);
        }
        Some(Factored { tape, axes })
    }

    fn factor(&mut self, term: Term) -> ProductForm {
        let (zero, one) = (self.constant(0.0), self.constant(1.0));
        if !self.varies(term) {
            return ProductForm { varying: [None; 2], scale: zero, offset: term };
        }
        let whole = ProductForm { varying: [Some(term), None], scale: one, offset: zero };
        let (binary, [a, b]) = match self.operations[term.0] {
            Operation::Unary(Unary::Negate, a) => (Binary::Multiply, [a, self.constant(-1.0)]),
            Operation::Binary(binary, terms) => (binary, terms),
            _ => return whole,
        };
        match (binary, self.varies(a), self.varies(b)) {
            (Binary::Multiply | Binary::Divide, true, false) => self.factor_scaled(a, binary, b),
            (Binary::Multiply, false, true) => self.factor_scaled(b, binary, a),
            (Binary::Add | Binary::Subtract, true, false) => {
                let terms = self.factor(a);
                ProductForm { offset: self.binary(binary, terms.offset, b), ..terms }
            }
            (Binary::Add | Binary::Subtract, false, true) => {
                let terms = self.factor(b);
                let scale = self.binary(binary, zero, terms.scale);
                ProductForm { scale, offset: self.binary(binary, a, terms.offset), ..terms }
            }
            (Binary::Multiply | Binary::Divide, true, true) => {
                // The axes of a central force then share one reciprocal.
                let b = if binary == Binary::Divide { self.reciprocal(b) } else { b };
                let [(a, by), (b, and_by)] = [a, b].map(|side| match self.factor(side) {
                    ProductForm { varying: [Some(only), None], scale, offset }
                        if offset == zero =>
                    {
                        (only, scale)
                    }
                    _ => (side, one),
                });
                ProductForm {
                    varying: [Some(a), Some(b)],
                    scale: self.binary(Binary::Multiply, by, and_by),
                    offset: zero,
                }
            }
            _ => whole,
        }
    }

    /// Dividing by a length or its cube is what most fields do, and it needs no division.
    fn reciprocal(&mut self, term: Term) -> Term {
        let under_root = |term: Term| match self.operations[term.0] {
            Operation::Unary(Unary::Sqrt, inner) => Some(inner),
            _ => None,
        };
        let cubed = |root: Term, square: Term| {
            let as_product = Operation::Binary(Binary::Multiply, [root; 2]);
            under_root(root)
                .filter(|&radicand| radicand == square || self.operations[square.0] == as_product)
        };
        let inverse = match self.operations[term.0] {
            Operation::Binary(Binary::Multiply, [a, b]) => {
                cubed(a, b).or(cubed(b, a)).map(|inner| (Unary::InverseRootCubed, inner))
            }
            _ => under_root(term).map(|inner| (Unary::InverseRoot, inner)),
        };
        let one = self.constant(1.0);
        match inverse {
            Some((unary, inner)) => self.add(Operation::Unary(unary, inner)),
            None => self.binary(Binary::Divide, one, term),
        }
    }

    fn factor_scaled(&mut self, term: Term, binary: Binary, by: Term) -> ProductForm {
        let (terms, zero) = (self.factor(term), self.constant(0.0));
        let offset =
            if terms.offset == zero { zero } else { self.binary(binary, terms.offset, by) };
        ProductForm { scale: self.binary(binary, terms.scale, by), offset, ..terms }
    }
}
