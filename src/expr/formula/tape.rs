//! A formula graph as a flat list of instructions.

use super::function::{Binary, Ternary, Unary};
use super::graph::{Input, Operation, Term};
use super::{Moment, Variable};

/// Where a value is found.
#[derive(Clone, Copy, Debug)]
pub(super) enum Slot {
    /// The same for every particle: an index into [`Uniforms`].
    Uniforms(usize),
    Column(Input),
    Register(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    Index,
    Random(u64),
    Copy(Slot),
    Unary(Unary, Slot),
    Binary(Binary, [Slot; 2]),
    Ternary(Ternary, [Slot; 3]),
}

/// Compiled formulas.
#[derive(Clone, Debug, Default)]
pub struct Tape {
    /// Operations that depend on nothing but time and `n`; their terms index this list.
    shared: Vec<Operation>,
    /// Each instruction with the register it fills.
    pub(super) instructions: Vec<(Instruction, usize)>,
    /// The register of each formula's result.
    pub(super) outputs: Vec<usize>,
    pub(super) registers: usize,
}

/// The values of a tape that are the same for every particle at one moment.
#[derive(Clone, Debug)]
pub struct Uniforms {
    pub(super) values: Vec<f64>,
    pub(super) step: u64,
}

impl Tape {
    /// It leaves out what neither `outputs` nor `kept` need, and says where each of `kept` is.
    pub(super) fn new(
        operations: &[Operation],
        outputs: &[Term],
        kept: &[Term],
    ) -> (Tape, Vec<Slot>) {
        let mut last_use = vec![None; operations.len()];
        outputs.iter().chain(kept).for_each(|term| last_use[term.0] = Some(usize::MAX));
        for (at, operation) in operations.iter().enumerate().rev() {
            for operand in operation.operands() {
                last_use[operand.0] = last_use[operand.0].or(last_use[at].and(Some(at)));
            }
        }

        let mut writer = TapeWriter::default();
        for (at, operation) in operations.iter().enumerate() {
            let slot =
                last_use[at].map_or(Slot::Uniforms(usize::MAX), |_| writer.lower(*operation));
            writer.slots.push(slot);
            for operand in
                operation.operands().iter().filter(|operand| last_use[operand.0] == Some(at))
            {
                writer.release(writer.slots[operand.0]);
            }
        }
        let outputs = outputs.iter().map(|&output| writer.in_register(output)).collect();
        let kept = kept.iter().map(|term| writer.slots[term.0]).collect();
        (Tape { outputs, ..writer.tape }, kept)
    }

    /// Does the work that need not be done for each block.
    pub fn at(&self, moment: &Moment) -> Uniforms {
        let mut values: Vec<f64> = Vec::with_capacity(self.shared.len());
        for operation in &self.shared {
            values.push(match *operation {
                Operation::Constant(bits) => f64::from_bits(bits),
                Operation::Input(Input { variable: Variable::Time, is_past: false }) => moment.time,
                Operation::Input(Input { variable: Variable::Time, .. }) => moment.time_before,
                Operation::Input(_) | Operation::Random(_) => moment.number as f64,
                Operation::Unary(unary, a) => unary.of(values[a.0]),
                Operation::Binary(binary, terms) => binary.of(terms.map(|a| values[a.0])),
                Operation::Ternary(ternary, terms) => ternary.apply(terms.map(|a| values[a.0])),
            });
        }
        Uniforms { values, step: moment.step }
    }
}

#[derive(Default)]
struct TapeWriter {
    tape: Tape,
    /// Where each term of the graph ended up.
    slots: Vec<Slot>,
    free: Vec<usize>,
}

impl TapeWriter {
    fn lower(&mut self, operation: Operation) -> Slot {
        if let Some(shared) = self.as_uniform(operation) {
            self.tape.shared.push(shared);
            return Slot::Uniforms(self.tape.shared.len() - 1);
        }
        let instruction = match operation {
            Operation::Input(Input { variable: Variable::Index, .. }) => Instruction::Index,
            Operation::Input(input) => return Slot::Column(input),
            Operation::Random(stream) => Instruction::Random(stream),
            Operation::Unary(unary, a) => Instruction::Unary(unary, self.slots[a.0]),
            Operation::Binary(binary, terms) => {
                Instruction::Binary(binary, terms.map(|a| self.slots[a.0]))
            }
            Operation::Ternary(ternary, terms) => {
                let spread = |a: Term| match self.slots[a.0] {
                    Slot::Uniforms(_) => Slot::Register(self.in_register(a)),
                    slot => slot,
                };
                Instruction::Ternary(ternary, terms.map(spread))
            }
            Operation::Constant(_) => unreachable!("constants are shared"),
        };
        Slot::Register(self.emit(instruction))
    }

    /// The operation with its terms renumbered, if it is the same for every particle.
    fn as_uniform(&self, operation: Operation) -> Option<Operation> {
        let of = |term: Term| match self.slots[term.0] {
            Slot::Uniforms(index) => Some(Term(index)),
            _ => None,
        };
        Some(match operation {
            Operation::Constant(_)
            | Operation::Input(Input { variable: Variable::Time | Variable::Number, .. }) => {
                operation
            }
            Operation::Input(_) | Operation::Random(_) => return None,
            Operation::Unary(unary, a) => Operation::Unary(unary, of(a)?),
            Operation::Binary(binary, [a, b]) => Operation::Binary(binary, [of(a)?, of(b)?]),
            Operation::Ternary(ternary, [a, b, c]) => {
                Operation::Ternary(ternary, [of(a)?, of(b)?, of(c)?])
            }
        })
    }

    fn in_register(&mut self, term: Term) -> usize {
        match self.slots[term.0] {
            Slot::Register(register) => register,
            slot => self.emit(Instruction::Copy(slot)),
        }
    }

    fn emit(&mut self, instruction: Instruction) -> usize {
        let register = self.free.pop().unwrap_or_else(|| {
            self.tape.registers += 1;
            self.tape.registers - 1
        });
        self.tape.instructions.push((instruction, register));
        register
    }

    fn release(&mut self, slot: Slot) {
        if let Slot::Register(register) = slot
            && !self.free.contains(&register)
        {
            self.free.push(register);
        }
    }
}
