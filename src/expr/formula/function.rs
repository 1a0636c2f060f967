//! The operations that formulas are made of, each defined once on plain numbers.
//!
//! Transcendental functions come from our kernels or from `libm`, so their bits do not depend on the system.

use std::f64::consts;
use std::ops::RangeInclusive;

use super::kernels;
use super::noise::noise;

/// Declares a family of operations. Each is handed out as a closure of its own type, so a loop
/// over a block is compiled, and vectorised, once for each with the operation inlined.
macro_rules! operations {
    ($name:ident, $with:ident, $($variant:ident $($word:literal)? => $closure:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            const NAMED: &[(&str, $name)] = &[$($(($word, $name::$variant),)?)*];

            pub fn named(name: &str) -> Option<$name> {
                Self::NAMED.iter().find(|(word, _)| *word == name).map(|&(_, found)| found)
            }

            /// Hands `user` the operation as a closure.
            #[inline(always)]
            pub fn apply<U: $with>(self, user: U) -> U::Output {
                match self {
                    $($name::$variant => user.run($closure),)*
                }
            }
        }
    };
}

/// Something done with an operation of one number: to a number, or to a block of them.
pub trait UnaryVisitor {
    type Output;
    fn run(self, operation: impl Fn(f64) -> f64) -> Self::Output;
}

pub trait BinaryVisitor {
    type Output;
    fn run(self, operation: impl Fn(f64, f64) -> f64) -> Self::Output;
}

pub trait TernaryVisitor {
    type Output;
    fn run(self, operation: impl Fn(f64, f64, f64) -> f64) -> Self::Output;
}

impl UnaryVisitor for f64 {
    type Output = f64;
    fn run(self, operation: impl Fn(f64) -> f64) -> f64 {
        operation(self)
    }
}

impl BinaryVisitor for [f64; 2] {
    type Output = f64;
    fn run(self, operation: impl Fn(f64, f64) -> f64) -> f64 {
        operation(self[0], self[1])
    }
}

impl TernaryVisitor for [f64; 3] {
    type Output = f64;
    fn run(self, operation: impl Fn(f64, f64, f64) -> f64) -> f64 {
        operation(self[0], self[1], self[2])
    }
}

operations! { Unary, UnaryVisitor,
    Negate => |a| -a,
    Not => |a| flag(!holds(a)),
    InverseRoot => kernels::inverse_root,
    InverseRootCubed => kernels::inverse_root_cubed,
    Abs "abs" => f64::abs,
    Acos "acos" => libm::acos,
    Acosh "acosh" => libm::acosh,
    Asin "asin" => libm::asin,
    Asinh "asinh" => libm::asinh,
    Atan "atan" => libm::atan,
    Atanh "atanh" => libm::atanh,
    Cbrt "cbrt" => libm::cbrt,
    Ceil "ceil" => f64::ceil,
    Clz32 "clz32" => |a| f64::from(to_int32(a).leading_zeros()),
    Cos "cos" => kernels::cos,
    Cosh "cosh" => libm::cosh,
    Degrees "degrees" => f64::to_degrees,
    Exp "exp" => kernels::exp,
    Expm1 "expm1" => libm::expm1,
    F16round "f16round" => round_to_half_precision,
    Fabs "fabs" => f64::abs,
    Floor "floor" => f64::floor,
    Fround "fround" => |a| f64::from(a as f32),
    Ln "ln" => kernels::ln,
    Log "log" => kernels::ln,
    Log10 "log10" => libm::log10,
    Log1p "log1p" => libm::log1p,
    Log2 "log2" => libm::log2,
    Radians "radians" => f64::to_radians,
    Round "round" => |a: f64| if a - a.floor() >= 0.5 { a.floor() + 1.0 } else { a.floor() },
    Sign "sign" => |a: f64| if a == 0.0 { a } else { a.signum() },
    Sin "sin" => kernels::sin,
    Sinh "sinh" => libm::sinh,
    Sqrt "sqrt" => f64::sqrt,
    Tan "tan" => libm::tan,
    Tanh "tanh" => kernels::tanh,
    Trunc "trunc" => f64::trunc,
}

operations! { Binary, BinaryVisitor,
    Add => |a, b| a + b,
    Subtract => |a, b| a - b,
    Multiply => |a, b| a * b,
    Divide => |a, b| a / b,
    Remainder "fmod" => libm::fmod,
    Equal => |a, b| flag(a == b),
    NotEqual => |a, b| flag(a != b),
    Less => |a, b| flag(a < b),
    LessOrEqual => |a, b| flag(a <= b),
    And => |a, b| flag(holds(a) && holds(b)),
    Or => |a, b| flag(holds(a) || holds(b)),
    Atan2 "atan2" => libm::atan2,
    Copysign "copysign" => f64::copysign,
    Hypot "hypot" => libm::hypot,
    Imul "imul" => |a, b| f64::from(to_int32(a).wrapping_mul(to_int32(b))),
    Max "max" => |a: f64, b| if a > b || a.is_nan() { a } else { b },
    Min "min" => |a: f64, b| if a < b || a.is_nan() { a } else { b },
    Pow "pow" => kernels::pow,
}

operations! { Ternary, TernaryVisitor,
    Choose => |condition, a, b| if holds(condition) { a } else { b },
    ProductPlus => |a, b, c| a * b + c,
    SumOfSquares => |a, b, c| a * a + b * b + c * c,
    Clamp "clamp" => clamp,
    Mix "mix" => |from, to, share| from + (to - from) * share,
    Noise "noise" => noise,
    Smoothstep "smoothstep" => |low, high, a| {
        let share = clamp((a - low) / (high - low), 0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    },
}

impl Unary {
    /// What works out the arguments that this operation's kernel gives NaN for.
    pub fn fallback(self) -> Option<fn(f64) -> f64> {
        match self {
            Unary::Sin => Some(libm::sin),
            Unary::Cos => Some(libm::cos),
            Unary::InverseRoot => Some(|a| 1.0 / a.sqrt()),
            Unary::InverseRootCubed => Some(|a| 1.0 / (a * a.sqrt())),
            Unary::Exp => Some(libm::exp),
            Unary::Ln | Unary::Log => Some(libm::log),
            _ => None,
        }
    }

    pub fn of(self, a: f64) -> f64 {
        let fast = self.apply(a);
        self.fallback().filter(|_| fast.is_nan()).map_or(fast, |exact| exact(a))
    }
}

impl Binary {
    pub fn of(self, [a, b]: [f64; 2]) -> f64 {
        let fast = self.apply([a, b]);
        if self == Binary::Pow && fast.is_nan() { libm::pow(a, b) } else { fast }
    }
}

/// JavaScript's truth: neither zero nor NaN.
pub fn holds(value: f64) -> bool {
    value.abs() > 0.0
}

fn flag(condition: bool) -> f64 {
    if condition { 1.0 } else { 0.0 }
}

/// Unlike `f64::clamp`, takes bounds in any order without a panic.
fn clamp(value: f64, low: f64, high: f64) -> f64 {
    let raised = if value < low { low } else { value };
    if raised > high { high } else { raised }
}

fn to_int32(value: f64) -> i32 {
    libm::fmod(value.trunc(), 4_294_967_296.0) as i64 as i32
}

fn round_to_half_precision(value: f64) -> f64 {
    let step = libm::scalbn(1.0, libm::ilogb(value).clamp(-14, 15) - 10);
    let rounded = (value / step).round_ties_even() * step;
    if rounded.abs() > 65_504.0 { f64::INFINITY.copysign(value) } else { rounded }
}

pub fn constant(name: &str) -> Option<f64> {
    Some(match name {
        "pi" => consts::PI,
        "tau" => consts::TAU,
        "e" => consts::E,
        "ln2" => consts::LN_2,
        "ln10" => consts::LN_10,
        "log2e" => consts::LOG2_E,
        "log10e" => consts::LOG10_E,
        "sqrt2" => consts::SQRT_2,
        "sqrt1_2" => consts::FRAC_1_SQRT_2,
        _ => return None,
    })
}

/// How many arguments a function takes, or `None` if there is no such function.
pub fn arity(name: &str) -> Option<RangeInclusive<usize>> {
    match name {
        "random" => Some(0..=0),
        "min" | "max" | "hypot" => Some(1..=usize::MAX),
        "noise" => Some(1..=3),
        _ if Unary::named(name).is_some() => Some(1..=1),
        _ if Binary::named(name).is_some() => Some(2..=2),
        _ => Ternary::named(name).map(|_| 3..=3),
    }
}

/// Whether there is such a function, and its value depends on its arguments alone.
pub fn is_pure_function(name: &str) -> bool {
    name != "random" && arity(name).is_some()
}

/// A pure function's value, or `None` if it does not take these arguments.
pub fn call(name: &str, arguments: &[f64]) -> Option<f64> {
    arity(name).filter(|arity| arity.contains(&arguments.len()))?;
    match (Ternary::named(name), arguments) {
        (Some(ternary), _) => {
            Some(ternary.apply([0, 1, 2].map(|at| arguments.get(at).copied().unwrap_or(0.0))))
        }
        (None, &[a]) => Some(Unary::named(name)?.of(a)),
        (None, &[a, b]) => Some(Binary::named(name)?.of([a, b])),
        (None, _) => None,
    }
}

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    let unary = Unary::NAMED.iter().map(|&(name, _)| name);
    let binary = Binary::NAMED.iter().map(|&(name, _)| name);
    unary.chain(binary).chain(Ternary::NAMED.iter().map(|&(name, _)| name)).chain(["random"])
}
