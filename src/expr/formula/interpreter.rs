//! Runs a tape over a block, with the widest vector instructions that the processor has.

use std::ops::{Deref, DerefMut};

use super::function::{Binary, BinaryVisitor, TernaryVisitor, UnaryVisitor};
use super::graph::Input;
use super::tape::{Instruction, Slot, Uniforms};
use super::{Tape, Variable};
use crate::random::{combine, uniform_at};

/// Particles to a block: enough to hide the cost of dispatch, few enough to stay in cache.
pub const BLOCK: usize = 256;

/// One number for each particle of a block, aligned for the widest vectors.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Column(pub [f64; BLOCK]);

impl Deref for Column {
    type Target = [f64; BLOCK];

    fn deref(&self) -> &[f64; BLOCK] {
        &self.0
    }
}

impl DerefMut for Column {
    fn deref_mut(&mut self) -> &mut [f64; BLOCK] {
        &mut self.0
    }
}

/// What is the same for every particle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    pub time: f64,
    /// One step earlier, for conditions.
    pub time_before: f64,
    /// `n`.
    pub number: usize,
    /// Makes `random()` differ from step to step.
    pub step: u64,
}

#[derive(Clone, Copy, Default)]
pub struct State<'a> {
    pub position: [&'a [f64]; 3],
    pub velocity: [&'a [f64]; 3],
}

/// Up to [`BLOCK`] particles, in SI units. A column that no formula uses may be empty.
#[derive(Clone, Copy, Default)]
pub struct Inputs<'a> {
    /// `i` of the first particle.
    pub first: usize,
    pub length: usize,
    pub now: State<'a>,
    /// One step earlier, for conditions.
    pub before: State<'a>,
    pub mass: &'a [f64],
}

/// Working memory for [`Tape::run`], kept between calls.
#[derive(Clone, Debug, Default)]
pub struct Registers(Vec<Column>);

/// Each formula's value for each particle.
#[derive(Clone, Copy)]
pub struct Results<'a> {
    registers: &'a [Column],
    outputs: &'a [usize],
    length: usize,
}

impl<'a> Results<'a> {
    pub fn of(&self, formula: usize) -> &'a [f64] {
        &self.column(formula)[..self.length]
    }

    /// With whatever lies past the last particle.
    pub fn column(&self, formula: usize) -> &'a Column {
        &self.registers[self.outputs[formula]]
    }
}

impl Tape {
    pub fn run<'a>(
        &'a self,
        shared: &Uniforms,
        inputs: &Inputs,
        registers: &'a mut Registers,
    ) -> Results<'a> {
        if registers.0.len() < self.registers {
            registers.0.resize(self.registers, Column([0.0; BLOCK]));
        }
        execute_all(&self.instructions, shared, inputs, &mut registers.0);
        Results { registers: &registers.0, outputs: &self.outputs, length: inputs.length }
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn execute_all(
    instructions: &[(Instruction, usize)],
    shared: &Uniforms,
    inputs: &Inputs,
    registers: &mut [Column],
) {
    for &(instruction, target) in instructions {
        let (below, rest) = registers.split_at_mut(target);
        let (result, above) = rest.split_first_mut().expect("there is a register for every target");
        let operands = Operands { shared, inputs, below, above };
        execute(instruction, &operands, &mut result[..inputs.length]);
    }
}

/// Everything that an instruction may read: all but the register that it fills.
struct Operands<'a> {
    shared: &'a Uniforms,
    inputs: &'a Inputs<'a>,
    below: &'a [Column],
    above: &'a [Column],
}

impl<'a> Operands<'a> {
    #[inline(always)]
    fn block(&self, slot: Slot) -> &'a [f64] {
        let state = |is_past: bool| if is_past { &self.inputs.before } else { &self.inputs.now };
        let whole = match slot {
            Slot::Register(at) if at < self.below.len() => &self.below[at][..],
            Slot::Register(at) => &self.above[at - self.below.len() - 1][..],
            Slot::Column(Input { variable: Variable::Position(axis), is_past }) => {
                state(is_past).position[axis]
            }
            Slot::Column(Input { variable: Variable::Velocity(axis), is_past }) => {
                state(is_past).velocity[axis]
            }
            Slot::Column(Input { variable: Variable::Mass, .. }) => self.inputs.mass,
            Slot::Column(_) | Slot::Uniforms(_) => {
                unreachable!("{slot:?} is not stored as a block")
            }
        };
        &whole[..self.inputs.length]
    }

    fn number(&self, slot: Slot, at: usize) -> f64 {
        if let Slot::Uniforms(index) = slot {
            self.shared.values[index]
        } else {
            self.block(slot)[at]
        }
    }
}

// Everything from here down is inlined, so that it is compiled once for each instruction set.
#[inline(always)]
fn execute(instruction: Instruction, operands: &Operands, result: &mut [f64]) {
    let (first, scalars) = (operands.inputs.first as u64, &operands.shared.values);
    match instruction {
        Instruction::Index => fill(result, |at| (first + at as u64) as f64),
        Instruction::Random(stream) => {
            let stream = combine(stream, operands.shared.step);
            fill(result, |at| uniform_at(stream, first + at as u64));
        }
        Instruction::Copy(Slot::Uniforms(index)) => result.fill(scalars[index]),
        Instruction::Copy(slot) => result.copy_from_slice(operands.block(slot)),
        Instruction::Unary(unary, a) => {
            unary.apply(BlockLoop(result, operands.block(a)));
            if unary.fallback().is_some() {
                redo_nans(result, |at| unary.of(operands.number(a, at)));
            }
        }
        Instruction::Binary(binary, slots) => {
            match slots {
                [Slot::Uniforms(a), b] => {
                    binary.apply(BlockLoop(result, (scalars[a], operands.block(b))))
                }
                [a, Slot::Uniforms(b)] => {
                    binary.apply(BlockLoop(result, (operands.block(a), scalars[b])))
                }
                [a, b] => binary.apply(BlockLoop(result, (operands.block(a), operands.block(b)))),
            }
            if binary == Binary::Pow {
                redo_nans(result, |at| binary.of(slots.map(|slot| operands.number(slot, at))));
            }
        }
        Instruction::Ternary(ternary, [a, b, c]) => {
            ternary.apply(BlockLoop(
                result,
                [operands.block(a), operands.block(b), operands.block(c)],
            ));
        }
    }
}

#[inline(always)]
fn fill(result: &mut [f64], value: impl Fn(usize) -> f64) {
    for (at, out) in result.iter_mut().enumerate() {
        *out = value(at);
    }
}

/// Works out one by one what a vectorised kernel left as out of its range.
#[inline(always)]
fn redo_nans(result: &mut [f64], exact: impl Fn(usize) -> f64) {
    let mut any = false;
    for value in &*result {
        any |= value.is_nan();
    }
    if any {
        result
            .iter_mut()
            .enumerate()
            .filter(|(_, out)| out.is_nan())
            .for_each(|(at, out)| *out = exact(at));
    }
}

/// A loop that fills a block from its operands.
struct BlockLoop<'a, Operands>(&'a mut [f64], Operands);

impl UnaryVisitor for BlockLoop<'_, &[f64]> {
    type Output = ();
    #[inline(always)]
    fn run(self, operation: impl Fn(f64) -> f64) {
        for (out, &a) in self.0.iter_mut().zip(self.1) {
            *out = operation(a);
        }
    }
}

impl BinaryVisitor for BlockLoop<'_, (f64, &[f64])> {
    type Output = ();
    #[inline(always)]
    fn run(self, operation: impl Fn(f64, f64) -> f64) {
        for (out, &b) in self.0.iter_mut().zip(self.1.1) {
            *out = operation(self.1.0, b);
        }
    }
}

impl BinaryVisitor for BlockLoop<'_, (&[f64], f64)> {
    type Output = ();
    #[inline(always)]
    fn run(self, operation: impl Fn(f64, f64) -> f64) {
        for (out, &a) in self.0.iter_mut().zip(self.1.0) {
            *out = operation(a, self.1.1);
        }
    }
}

impl BinaryVisitor for BlockLoop<'_, (&[f64], &[f64])> {
    type Output = ();
    #[inline(always)]
    fn run(self, operation: impl Fn(f64, f64) -> f64) {
        let (a, b) = self.1;
        for ((out, &a), &b) in self.0.iter_mut().zip(a).zip(b) {
            *out = operation(a, b);
        }
    }
}

impl TernaryVisitor for BlockLoop<'_, [&[f64]; 3]> {
    type Output = ();
    #[inline(always)]
    fn run(self, operation: impl Fn(f64, f64, f64) -> f64) {
        let [a, b, c] = self.1;
        for (((out, &a), &b), &c) in self.0.iter_mut().zip(a).zip(b).zip(c) {
            *out = operation(a, b, c);
        }
    }
}
