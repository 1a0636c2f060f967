use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const PARTICLES: usize = 37;
const TIME: f64 = 0.75;

fn column(offset: f64) -> Vec<f64> {
    (0..PARTICLES).map(|i| offset + 0.25 * i as f64).collect()
}

/// Evaluates formulas together on one tape, as a particle system does.
fn run(texts: &[&str]) -> Vec<Vec<f64>> {
    let mut builder = TapeBuilder::new(1.0);
    let parse = |text| Formula::parse(text).unwrap_or_else(|error| panic!("{text}: {error:?}"));
    let terms: Vec<_> = texts.iter().map(|text| builder.formula(&parse(text), 7)).collect();
    let [x, y, z, vx, vy, vz, mass] = [3.0, 4.0, -5.0, 2.0, -3.0, 6.0, 0.5].map(column);
    let now = State { position: [&x, &y, &z], velocity: [&vx, &vy, &vz] };
    let inputs = Inputs { length: PARTICLES, now, mass: &mass, ..Inputs::default() };
    let (tape, mut registers) = (builder.finish(&terms), Registers::default());
    let shared = tape.at(&Moment { time: TIME, number: PARTICLES, ..Moment::default() });
    let results = tape.run(&shared, &inputs, &mut registers);
    (0..texts.len()).map(|at| results.of(at).to_vec()).collect()
}

#[test]
fn the_kernels_agree_with_libm_over_their_whole_range() {
    use function::{Binary, Unary};
    let pairs = [
        (Unary::Sin, libm::sin as fn(f64) -> f64),
        (Unary::Cos, libm::cos),
        (Unary::Exp, libm::exp),
        (Unary::Ln, libm::log),
        (Unary::Tanh, libm::tanh),
        (Unary::InverseRoot, |x| 1.0 / x.sqrt()),
    ];
    let agree = |a: f64, b: f64, share: f64| {
        a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= share * b.abs()
    };
    let uniform = |stream, at| crate::random::uniform_at(stream, at) - 0.5;
    let spread = (0..40_000).map(|at| uniform(1, at) * libm::pow(10.0, 20.0 * uniform(2, at)));
    let edges = [
        0.0,
        1.0,
        709.0,
        710.0,
        745.0,
        1e6,
        1e-44,
        2e-36,
        5e35,
        1e39,
        1e300,
        5e-324,
        f64::INFINITY,
        f64::NAN,
        std::f64::consts::PI,
    ];
    for (at, x) in (0..).zip(spread.chain(edges).chain(edges.map(|x| -x))) {
        for (ours, theirs) in pairs {
            assert!(agree(ours.of(x), theirs(x), 1e-15), "{ours:?} of {x}");
        }
        let cubed = Unary::InverseRootCubed.of(x);
        assert!(agree(cubed, 1.0 / (x * x.sqrt()), 1e-15), "the inverse root of {x}, cubed");
        let power = [8.0 * uniform(3, at), 3.0, 0.0][at as usize % 3];
        assert!(
            agree(Binary::Pow.of([x, power]), libm::pow(x, power), 2e-14),
            "{x} to the {power}"
        );
    }
    assert_eq!(run(&["10^(i - 1)"])[0][3], 100.0);
}

#[test]
fn formulas_mean_what_they_do_in_javascript() {
    // The first particle has x = 3, y = 4, z = -5, velocity (2, -3, 6) and mass 0.5.
    let cases = [
        ("x^2 + x**2", 18.0),
        ("2^3^2", 512.0),
        ("-x^2", -9.0),
        ("2*-x^2", -18.0),
        ("x^-1", 1.0 / 3.0),
        ("2x + 2(x + 1) + x y", 26.0),
        ("2x^2", 18.0),
        ("x(y + 1)", 15.0),
        ("1e-3 + 2e", 0.001 + 2.0 * std::f64::consts::E),
        ("Math.sin(t) + SIN(T)", 2.0 * TIME.sin()),
        ("PI - pi + SQRT2 * Math.SQRT1_2", 1.0),
        ("z % x", -2.0),
        ("x- -1", 4.0),
        ("round(2.5) + round(-2.5) + round(0.49999999999999994)", 1.0),
        ("x > 1 ? 5 : 6", 5.0),
        ("x > 5 ? 1 : y > 5 ? 2 : 3", 3.0),
        ("(x < y and not z > 0) + (x == 1 or y != 4) + (1 < x < 2)", 1.0),
        ("x < y && !(z > 0) || 0", 1.0),
        ("v", 7.0),
        ("-9.8 * mass", -4.9),
        ("-0.1 * vx * abs(vx)", -0.4),
        ("i + n", 37.0),
        ("min(x, y, z) + max(x) + hypot(x, y, 12)", 11.0),
        ("ln(E) + log(E) + log10(1000) + log2(8)", 8.0),
        ("clamp(x, 0, 1) + mix(x, y, 0.25) + smoothstep(2, 4, x)", 4.75),
        ("sign(z) + sign(0) + trunc(-1.7) + cbrt(27)", 1.0),
        ("clz32(1) + imul(65536, 65537) + f16round(5.05)", 31.0 + 65536.0 + 5.05078125),
        ("-100 * x / pow(x*x + y*y + z*z, 1.5)", -300.0 / 50f64.powf(1.5)),
        ("-x * abs(cos(t*0.2))", -3.0 * (0.2 * TIME).cos()),
        ("-y * (1 + 0.5 * sin(t))", -4.0 - 2.0 * TIME.sin()),
        ("-y - 0.1 * x", -4.3),
        ("20 * cos(t) + -0.5 * x + -z * 0.1", 20.0 * TIME.cos() - 1.0),
        ("-z * 0.5 + 20 * tanh(sin(t + 0.31))", 2.5 + 20.0 * (TIME + 0.31).sin().tanh()),
    ];
    for (text, expected) in cases {
        let found = run(&[text])[0][0];
        assert!((found - expected).abs() < 1e-12, "{text} gave {found}, not {expected}");
    }
}

#[test]
fn a_factored_force_is_the_formula_to_rounding() {
    let [x, y, z] = [3.0, 4.0, -5.0].map(column);
    let now = State { position: [&x, &y, &z], ..State::default() };
    let inputs = Inputs { length: PARTICLES, now, ..Inputs::default() };
    for text in [
        "-100 * x / pow(x*x + y*y + z*z, 1.5)",
        "x / sqrt(x^2 + y^2)^3",
        "2 - t * y / sqrt(x^2 + z^2)",
        "y / (x * sqrt(y))",
        "y / sqrt(abs(z))",
    ] {
        let mut builder = TapeBuilder::new(1.0);
        let term = builder.formula(&Formula::parse(text).unwrap(), 7);
        let factored = builder.factored([&[term], &[], &[]]).unwrap();
        let shared = factored.tape.at(&Moment { time: TIME, ..Moment::default() });
        let mut registers = Registers::default();
        let results = factored.tape.run(&shared, &inputs, &mut registers);
        let Factors { has_position, others, scale, offset } = factored.axis(0, &shared, results);
        for (at, &plain) in run(&[text])[0].iter().enumerate() {
            let product: f64 = others.iter().flatten().map(|column| column[at]).product();
            let found = product * if has_position { x[at] } else { 1.0 } * scale + offset;
            assert!(found == plain || (found / plain - 1.0).abs() < 4e-15, "{text} at {at}");
        }
    }
}

#[test]
fn each_written_random_is_its_own() {
    let differences = &run(&["random() - random()"])[0];
    assert!(differences.iter().all(|difference| *difference != 0.0 && difference.abs() < 1.0));
}

#[test]
fn noise_is_smooth_and_bounded() {
    let results = run(&["noise(x, y, z)", "noise(x + 1e-6, y, z)"]);
    assert!(
        results[0].iter().zip(&results[1]).all(|(a, b)| a.abs() <= 1.0 && (a - b).abs() < 1e-5)
    );
    assert!(results[0].iter().any(|value| value.abs() > 0.3));
}

#[test]
fn errors_point_at_the_token() {
    let cases = [
        ("2 * foo", "foo"),
        ("sinn(x)", "sinn"),
        ("x + * y", "*"),
        ("atan2(x)", "atan2"),
        ("x $ y", "$"),
    ];
    for (text, token) in cases {
        assert_eq!(&text[Formula::parse(text).unwrap_err().bytes], token);
    }
}

#[test]
fn deep_formulas_are_refused_and_overflow_no_stack() {
    for text in ["(".repeat(100_000), "-".repeat(100_000) + "x", "x+".repeat(100_000) + "x"] {
        assert!(Formula::parse(&text).is_err());
    }
    assert_eq!(run(&[&("x+".repeat(499) + "x")])[0][0], 1500.0);
}

/// A formula as text, with its value for each particle worked out one number at a time.
fn generated() -> impl Strategy<Value = (String, Vec<f64>)> {
    let leaf = prop_oneof![
        (1..40)
            .prop_map(|n| (format!("{}", f64::from(n) / 8.0), vec![f64::from(n) / 8.0; PARTICLES])),
        Just(("t".to_owned(), vec![TIME; PARTICLES])),
        Just(("x".to_owned(), column(3.0))),
        Just(("z".to_owned(), column(-5.0))),
        Just(("vy".to_owned(), column(-3.0))),
        Just(("i".to_owned(), (0..PARTICLES).map(|i| i as f64).collect())),
    ];
    type Plain = fn(f64, f64, f64) -> f64;
    const FORMS: [(&str, Plain); 17] = [
        ("(A + B)", |a, b, _| a + b),
        ("(A - B)", |a, b, _| a - b),
        ("(A * B)", |a, b, _| a * b),
        ("(A / (1 + abs(B)))", |a, b, _| a / (1.0 + b.abs())),
        ("(A^2 + B^2 + C^2)", |a, b, c| a * a + b * b + c * c),
        ("(-A)", |a, _, _| -a),
        ("(A^2)", |a, _, _| a * a),
        // The same kernels, one number at a time and compiled for the plainest instruction set.
        ("sin(A)", |a, _, _| function::Unary::Sin.of(a)),
        ("cos(1e6 * A)", |a, _, _| function::Unary::Cos.of(1e6 * a)),
        ("tanh(A)", |a, _, _| function::Unary::Tanh.of(a)),
        ("exp(-abs(A))", |a, _, _| function::Unary::Exp.of(-a.abs())),
        ("ln(1 + abs(A))", |a, _, _| function::Unary::Ln.of(1.0 + a.abs())),
        ("pow(abs(A), 0.3)", |a, _, _| function::Binary::Pow.of([a.abs(), 0.3])),
        ("sqrt(abs(A))", |a, _, _| a.abs().sqrt()),
        ("max(A, B, C)", |a, b, c| a.max(b).max(c)),
        ("(A < B ? C : A)", |a, b, c| if a < b { c } else { a }),
        ("mix(A, B, C)", |a, b, c| a + (b - a) * c),
    ];
    leaf.prop_recursive(5, 60, 3, |inner| {
        (0..FORMS.len(), inner.clone(), inner.clone(), inner).prop_map(|(form, a, b, c)| {
            let (pattern, plain) = FORMS[form];
            let text = pattern.replace('A', &a.0).replace('B', &b.0).replace('C', &c.0);
            (text, (0..PARTICLES).map(|at| plain(a.1[at], b.1[at], c.1[at])).collect())
        })
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_tape_agrees_with_plain_arithmetic(formulas in prop::collection::vec(generated(), 3)) {
        let texts: Vec<&str> = formulas.iter().map(|(text, _)| text.as_str()).collect();
        for (found, (text, expected)) in run(&texts).iter().zip(&formulas) {
            prop_assert_eq!(found, expected, "{}", text);
        }
    }
}
