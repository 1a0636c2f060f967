//! Formulas to one graph of operations, with constants folded and equal parts shared.

use std::collections::HashMap;

use super::function::{self, Binary, Ternary, Unary};
use super::{Formula, Tape, Variable, bare, variable};
use crate::expr::{Comparison, Expr, Kind, Operator};
use crate::random::combine;

/// One value of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Input {
    pub variable: Variable,
    /// Its value one step earlier.
    pub is_past: bool,
}

/// How a formula is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum EvaluationMode {
    Value,
    /// `==` and `!=` have the meanings that they have in events.
    Condition,
    /// As it stood one step earlier.
    Past,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    /// The bits of the number, so that it can be hashed.
    Constant(u64),
    Input(Input),
    /// One written `random()`, with a stream of its own.
    Random(u64),
    Unary(Unary, Term),
    Binary(Binary, [Term; 2]),
    Ternary(Ternary, [Term; 3]),
}

impl Operation {
    pub(super) fn operands(&self) -> &[Term] {
        match self {
            Operation::Constant(_) | Operation::Input(_) | Operation::Random(_) => &[],
            Operation::Unary(_, operand) => std::slice::from_ref(operand),
            Operation::Binary(_, operands) => operands,
            Operation::Ternary(_, operands) => operands,
        }
    }
}

/// Joins formulas into a [`Tape`].
pub struct TapeBuilder {
    pub(super) operations: Vec<Operation>,
    /// For each of those, whether it differs among particles.
    varying: Vec<bool>,
    known: HashMap<Operation, Term>,
    /// Formulas see scene units, while a tape's inputs are in metres.
    units_per_meter: f64,
    /// The stream of the formula being added, and how many `random()` calls it has had.
    stream: (u64, u64),
    reading: EvaluationMode,
}

impl TapeBuilder {
    pub fn new(meters_per_unit: f64) -> TapeBuilder {
        TapeBuilder {
            operations: Vec::new(),
            varying: Vec::new(),
            known: HashMap::new(),
            units_per_meter: 1.0 / meters_per_unit,
            stream: (0, 0),
            reading: EvaluationMode::Value,
        }
    }

    /// Adds a formula whose `random()` calls draw from `stream`.
    pub fn formula(&mut self, formula: &Formula, stream: u64) -> Term {
        self.stream = (stream, 0);
        self.expr(&formula.0)
    }

    /// Adds an event's condition. `==` holds when its two sides met or crossed during the step,
    /// since they are hardly ever equal at its end, and `!=` when they are more than 0.01 apart.
    pub fn condition(&mut self, formula: &Formula, stream: u64) -> Term {
        self.reading = EvaluationMode::Condition;
        let term = self.formula(formula, stream);
        self.reading = EvaluationMode::Value;
        term
    }

    pub fn scaled(&mut self, term: Term, factor: f64) -> Term {
        let factor = self.constant(factor);
        self.binary(Binary::Multiply, term, factor)
    }

    pub fn finish(self, outputs: &[Term]) -> Tape {
        Tape::new(&self.operations, outputs, &[]).0
    }

    pub(super) fn varies(&self, term: Term) -> bool {
        self.varying[term.0]
    }

    pub(super) fn constant(&mut self, value: f64) -> Term {
        self.add(Operation::Constant(value.to_bits()))
    }

    fn value_of(&self, term: Term) -> Option<f64> {
        match self.operations[term.0] {
            Operation::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub(super) fn add(&mut self, operation: Operation) -> Term {
        if let Some(value) = self.folded(operation) {
            return self.constant(value);
        }
        let varies = match operation {
            Operation::Input(input) => !matches!(input.variable, Variable::Time | Variable::Number),
            Operation::Random(_) => true,
            _ => operation.operands().iter().any(|&operand| self.varies(operand)),
        };
        *self.known.entry(operation).or_insert_with(|| {
            self.varying.push(varies);
            self.operations.push(operation);
            Term(self.operations.len() - 1)
        })
    }

    fn folded(&self, operation: Operation) -> Option<f64> {
        let of = |term| self.value_of(term);
        match operation {
            Operation::Constant(_) | Operation::Input(_) | Operation::Random(_) => None,
            Operation::Unary(unary, a) => Some(unary.of(of(a)?)),
            Operation::Binary(binary, [a, b]) => Some(binary.of([of(a)?, of(b)?])),
            Operation::Ternary(ternary, [a, b, c]) => Some(ternary.apply([of(a)?, of(b)?, of(c)?])),
        }
    }

    pub(super) fn binary(&mut self, binary: Binary, a: Term, b: Term) -> Term {
        match (binary, self.value_of(b)) {
            (Binary::Multiply | Binary::Divide | Binary::Pow, Some(1.0)) => a,
            (Binary::Pow, Some(power)) if is_cheap_power(power) => self.power(a, power),
            (Binary::Add, _) => {
                let fused = self.sum_of_squares(a, b);
                let fused = fused.or(self.product_plus(a, b)).or(self.product_plus(b, a));
                self.add(fused.unwrap_or(Operation::Binary(binary, [a, b])))
            }
            _ => self.add(Operation::Binary(binary, [a, b])),
        }
    }

    /// One pass over a block in place of two, if `product` is one.
    fn product_plus(&self, product: Term, addend: Term) -> Option<Operation> {
        let Operation::Binary(Binary::Multiply, [a, b]) = self.operations[product.0] else {
            return None;
        };
        let terms = [a, b, addend];
        terms
            .iter()
            .all(|&term| self.varies(term))
            .then_some(Operation::Ternary(Ternary::ProductPlus, terms))
    }

    /// One pass for the square of a length, if `two` is the sum of two squares and `third` is one.
    fn sum_of_squares(&self, two: Term, third: Term) -> Option<Operation> {
        let root = |square: Term| match self.operations[square.0] {
            Operation::Binary(Binary::Multiply, [a, b]) if a == b && self.varies(a) => Some(a),
            _ => None,
        };
        match self.operations[two.0] {
            Operation::Ternary(Ternary::ProductPlus, [a, b, second]) if a == b => {
                Some(Operation::Ternary(Ternary::SumOfSquares, [a, root(second)?, root(third)?]))
            }
            _ => None,
        }
    }

    /// A whole or half power as products and a square root, many times faster than `pow`.
    fn power(&mut self, base: Term, power: f64) -> Term {
        if power < 0.0 {
            let (one, positive) = (self.constant(1.0), self.power(base, -power));
            self.binary(Binary::Divide, one, positive)
        } else if power == 1.0 {
            base
        } else if power == 0.5 {
            self.add(Operation::Unary(Unary::Sqrt, base))
        } else {
            let part = if power.fract() == 0.0 { (power / 2.0).floor() } else { 0.5 };
            let (first, rest) = (self.power(base, part), self.power(base, power - part));
            self.binary(Binary::Multiply, first, rest)
        }
    }

    fn expr(&mut self, expr: &Expr) -> Term {
        match &expr.kind {
            Kind::Int(whole) => self.constant(*whole as f64),
            Kind::Real(real) => self.constant(*real),
            Kind::Name(name) => match variable(name) {
                Some(variable) => self.variable(variable),
                None => self.constant(function::constant(&bare(name)).expect("names are checked")),
            },
            Kind::Negate(operand) => self.unary(Unary::Negate, operand),
            Kind::Not(operand) => self.unary(Unary::Not, operand),
            Kind::Binary(operator, operands) => {
                let [a, b] = operands.each_ref().map(|operand| self.expr(operand));
                self.binary(binary_of(*operator), a, b)
            }
            Kind::Compare(first, rest) => self.comparisons(first, rest),
            Kind::Choose(operands) => {
                let operands = operands.each_ref().map(|operand| self.expr(operand));
                self.add(Operation::Ternary(Ternary::Choose, operands))
            }
            Kind::Call(name, arguments) => self.call(&bare(name), arguments),
            // Macros are filled in before a formula is compiled; the rest are not in its grammar.
            Kind::Macro(_) | Kind::Text(_) | Kind::List(_) | Kind::Item(_) | Kind::Slice(..) => {
                self.constant(f64::NAN)
            }
        }
    }

    fn unary(&mut self, unary: Unary, operand: &Expr) -> Term {
        let operand = self.expr(operand);
        self.add(Operation::Unary(unary, operand))
    }

    fn variable(&mut self, variable: Variable) -> Term {
        let input = Input { variable, is_past: self.reading == EvaluationMode::Past };
        match variable {
            Variable::Speed => {
                let [x, y, z] = [0, 1, 2].map(|axis| {
                    let along = self.variable(Variable::Velocity(axis));
                    self.binary(Binary::Multiply, along, along)
                });
                let level = self.binary(Binary::Add, x, y);
                let squared = self.binary(Binary::Add, level, z);
                self.add(Operation::Unary(Unary::Sqrt, squared))
            }
            Variable::Position(_) | Variable::Velocity(_) => {
                let in_meters = self.add(Operation::Input(input));
                self.scaled(in_meters, self.units_per_meter)
            }
            _ => self.add(Operation::Input(input)),
        }
    }

    /// `a < b < c` holds when each link does.
    fn comparisons(&mut self, first: &Expr, rest: &[(Comparison, Expr)]) -> Term {
        let mut left = self.expr(first);
        let (mut all, mut last) = (None, first);
        for (comparison, next) in rest {
            let right = self.expr(next);
            let link = match comparison {
                Comparison::Equal if self.reading == EvaluationMode::Condition => {
                    self.crossing([left, right], [last, next])
                }
                Comparison::NotEqual if self.reading == EvaluationMode::Condition => {
                    let (near, gap) =
                        (self.constant(0.01), self.binary(Binary::Subtract, left, right));
                    let apart = self.add(Operation::Unary(Unary::Abs, gap));
                    self.binary(Binary::Less, near, apart)
                }
                Comparison::Equal => self.binary(Binary::Equal, left, right),
                Comparison::NotEqual => self.binary(Binary::NotEqual, left, right),
                Comparison::Less => self.binary(Binary::Less, left, right),
                Comparison::LessOrEqual => self.binary(Binary::LessOrEqual, left, right),
                Comparison::Greater => self.binary(Binary::Less, right, left),
                Comparison::GreaterOrEqual => self.binary(Binary::LessOrEqual, right, left),
            };
            all = Some(all.map_or(link, |earlier| self.binary(Binary::And, earlier, link)));
            (left, last) = (right, next);
        }
        all.unwrap_or(left)
    }

    /// Whether the difference of two sides is zero, or has another sign than one step earlier.
    fn crossing(&mut self, now: [Term; 2], sides: [&Expr; 2]) -> Term {
        self.reading = EvaluationMode::Past;
        let before = sides.map(|side| self.expr(side));
        self.reading = EvaluationMode::Condition;
        let [now, before] =
            [now, before].map(|[left, right]| self.binary(Binary::Subtract, left, right));
        let (product, zero) = (self.binary(Binary::Multiply, now, before), self.constant(0.0));
        self.binary(Binary::LessOrEqual, product, zero)
    }

    fn call(&mut self, name: &str, arguments: &[Expr]) -> Term {
        let terms: Vec<Term> = arguments.iter().map(|argument| self.expr(argument)).collect();
        let zero = self.constant(0.0);
        if let Some(unary) = Unary::named(name) {
            self.add(Operation::Unary(unary, terms[0]))
        } else if let (Some(Binary::Hypot), [only]) = (Binary::named(name), &terms[..]) {
            self.add(Operation::Unary(Unary::Abs, *only))
        } else if let Some(binary) = Binary::named(name) {
            terms[1..].iter().fold(terms[0], |so_far, &next| self.binary(binary, so_far, next))
        } else if let Some(ternary) = Ternary::named(name) {
            let operands = [0, 1, 2].map(|at| terms.get(at).copied().unwrap_or(zero));
            self.add(Operation::Ternary(ternary, operands))
        } else {
            self.stream.1 += 1;
            self.add(Operation::Random(combine(self.stream.0, self.stream.1)))
        }
    }
}

fn is_cheap_power(power: f64) -> bool {
    power != 0.0 && power.abs() <= 8.0 && (2.0 * power).fract() == 0.0
}

fn binary_of(operator: Operator) -> Binary {
    match operator {
        Operator::Add => Binary::Add,
        Operator::Subtract => Binary::Subtract,
        Operator::Multiply => Binary::Multiply,
        Operator::Divide => Binary::Divide,
        Operator::Remainder => Binary::Remainder,
        Operator::Power => Binary::Pow,
        Operator::And => Binary::And,
        Operator::Or => Binary::Or,
        Operator::FloorDivide => unreachable!("`//` is not in the formula grammar"),
    }
}
