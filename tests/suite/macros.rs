//! Macros, expressions, `count` and `use`.

use serde_json::{Value, json};

use crate::harness::*;

fn value_of(expression: &str) -> Value {
    let values = "a: 7\nb: -2\nhalf: 0.5\nv: [1, 2, 3]\nm: {k: [4, {deep: 5}]}\nword: red\nfile: parts/big.bolt.glb\nquoted: '2.5'";
    resolve(&format!("{values}\nresult: {}", json!(expression)))["result"].clone()
}

#[test]
fn expressions_follow_python() {
    let cases = [
        ("$[a] + $[b] * 2", json!(3)),
        ("$[a] / $[b]", json!(-3.5)),
        ("$[a] // $[b]", json!(-4)),
        ("$[a] % $[b]", json!(-1)),
        ("-$[a] % 2.5", json!(0.5)),
        ("$[b] ** 2", json!(4)),
        ("-$[a] ** 2", json!(-49)),
        ("2 ** $[b]", json!(0.25)),
        ("2 ** 3 ** -$[b]", json!(512)),
        ("$[b] < 0 < $[a] <= 7", json!(true)),
        ("$[a] == 7.0 and not $[b] > 0", json!(true)),
        ("0 or $[word]", json!("red")),
        ("'big' if $[a] > 5 else 'small'", json!("big")),
        ("1 if $[word] == 'red' else $[missing]", json!(1)),
        ("[$[a], $[half] * 2, $[word]]", json!([7, 1.0, "red"])),
        ("$[v][-1] + $[m]['k'][0]", json!(7)),
        ("$[v][1:] + [$[a]] * 2", json!([2, 3, 7, 7])),
        ("math.sqrt($[a] + 9) + math.cos(math.pi) + math.floor($[half])", json!(3.0)),
        ("math.degrees(math.atan2($[a], $[a])) + math.hypot(3, 4)", json!(50.0)),
        ("[int(-$[half] * 3), float($[a]), abs($[b]), pow($[b], 3)]", json!([-1, 7.0, 2, -8])),
        ("[round($[half]), round(3 * $[half]), round(2.675 + 0 * $[a], 2)]", json!([0, 2, 2.67])),
        ("[min($[v]), max($[a], 9.5), len($[v]), sum($[v])]", json!([1, 9.5, 3, 6])),
        ("$[word] + '_' + str($[a])", json!("red_7")),
        ("[stem($[file]), parent($[file])]", json!(["big.bolt", "parts"])),
        (
            "[$[v][::-1], $[v][::2], $[v][5:], $[word][-2::-1]]",
            json!([[3, 2, 1], [1, 3], [], "er"]),
        ),
        (
            "[math.comb($[a], 2), math.perm($[a], 2), math.lcm($[b], 7), math.isclose($[a], 7)]",
            json!([21, 42, 14, true]),
        ),
        ("$[quoted] * 2", json!(5.0)),
    ];
    for (expression, expected) in cases {
        assert_eq!(value_of(expression), expected, "{expression}");
    }
}

#[test]
fn a_function_or_constant_is_spelt_alike_in_a_macro_and_in_a_formula() {
    let cases = [
        ("@sqrt(K + 9)", 4.0),
        ("@cos(@pi * K)", -1.0),
        ("@sin(@radians(K + 23))", 0.5),
        ("@degrees(@atan2(K, K))", 45.0),
        ("@log(@e * K / 7)", 1.0),
        ("@floor(@tau + K)", 13.0),
        ("@abs(-K) + @fabs(-K) + @max(K, 8)", 22.0),
        ("@fmod(-K, 4) + @copysign(1, -K)", -4.0),
        ("@sign(-K) + @clamp(K, 0, 2) + @mix(0, 2, K)", 15.0),
        ("@PI * @SQRT2 * 0 + @pow(K, 2)", 49.0),
    ];
    for (case, expected) in cases {
        for prefix in ["", "math.", "Math."] {
            let text = case.replace('@', prefix);
            assert_within(value_of(&text.replace('K', "$[a]")).as_f64().unwrap(), expected, 1e-12);
            let formula = text.replace('K', "(i + 7)");
            let scene = format!(
                "simulation_time: 0\np: {{type: particles, position: ['{formula}', 0, 0]}}"
            );
            assert_within(simulate(&scene).points("particles/p/position", 0)[0].x, expected, 1e-6);
        }
    }
}

#[test]
fn a_lone_macro_takes_the_value_whole() {
    assert_eq!(value_of("$[/m]"), json!({"k": [4, {"deep": 5}]}));
    assert_eq!(value_of("$[/m/k~1/deep]"), json!(5));
    assert_eq!(value_of("$[/v~-1]"), json!(3));
    assert_eq!(value_of("$[/v~$[/v~0]]"), json!(2));
}

#[test]
fn what_is_no_expression_is_text_with_the_values_filled_in() {
    let cases = [
        ("bin_$[a]", "bin_7"),
        ("assets/$[word].glb", "assets/red.glb"),
        ("$[word]/$[file]", "red/parts/big.bolt.glb"),
        ("$[word]-$[a]", "red-7"),
        ("e-$[a]", "e-7"),
        ("$[a]-pi", "7-pi"),
        ("$[word]/e/$[a]", "red/e/7"),
        ("size $[half] of $[v]", "size 0.5 of [1, 2, 3]"),
        ("__import__('os').system($[word])", "__import__('os').system(red)"),
    ];
    for (text, expected) in cases {
        assert_eq!(value_of(text), expected);
    }
}

#[test]
fn a_macro_in_a_formula_is_a_value_and_not_pasted_text() {
    let states = simulate(
        "
        simulation_time: 0
        k: -2
        shifted: i + 1
        p: {type: particles, position: ['$[/k]^2 + i', '3 * $[/shifted]', 'i - $[/k]']}",
    );
    assert_near(states.points("particles/p/position", 0)[0], [4.0, 3.0, 2.0], 0.0);
}

#[test]
fn levels_are_mappings_and_pitches_but_not_lists_or_draws() {
    let resolved = resolve(
        "
        mix: {harmonizer_type: permutate}
        box:
          count: 1
          tag: entry
          own: ['$[tag]']
          inner:
          - tag: item
            sibling: $[tag]
            above: $[../tag]
            outward: $[index]
            drawn: {distribution_type: set, values: ['$[../tag]']}
            pitched: {distribution_type: harmonized, harmonizer_name: mix, pitch: ['$[../tag]', '$[../../tag]']}",
    );
    assert_eq!(resolved["box_0"]["own"], json!(["entry"]));
    let expected = json!({"tag": "item", "sibling": "item", "above": "entry", "outward": 0, "drawn": "entry", "pitched": ["item", "entry"]});
    assert_eq!(resolved["box_0"]["inner"][0], expected);
}

#[test]
fn a_key_that_names_itself_means_the_one_further_out() {
    assert_eq!(resolve("width: 4\nscreen: {width: '$[width] * 2'}")["screen"]["width"], 8);
}

#[test]
fn count_makes_numbered_copies_of_any_mapping() {
    let resolved = resolve(
        "
        total: $[/data/count]
        data: {count: '$[/many] + 1', size: '$[/size_$[index]]', next: '$[/data_0/size] if $[index] else 0'}
        size: {count: 3, distribution_type: set, values: [10, 20, 30], index: '$[index]'}
        many: 2",
    );
    assert_eq!(
        resolved["data_2"],
        json!({"size": 30, "next": 10, "index": 2, "count": 3, "name": "data_2"})
    );
    assert_eq!([&resolved["total"], &resolved["size_1"]], [3, 20]);
    assert!(resolved.get("data").is_none() && resolved.get("data_3").is_none());
}

#[test]
fn count_may_be_drawn() {
    let scene = load("thing: {count: {distribution_type: range, start: 1, end: 4}, a: 1}");
    let counts: std::collections::BTreeSet<_> =
        (0..60).map(|i| resolve_variant(&scene, i).as_object().unwrap().len()).collect();
    assert_eq!(counts, [1, 2, 3].into());
}

#[test]
fn a_draw_has_one_value_and_a_path_may_reach_into_it() {
    let resolved = resolve(
        "
        twice: ['$[/point~1]', '$[/point~1]']
        point: {distribution_type: range, start: [0, 0], end: [1, 1]}",
    );
    assert_eq!(resolved["twice"], json!([resolved["point"][1], resolved["point"][1]]));
}

#[test]
fn the_special_macros_give_the_index_and_the_seed_plus_it() {
    let scene = load(
        "seed: 100\nall: ['$[frame]', '$[variant]', '$[seed]', '$[/seed]']\noutput_name: f$[frame]_$[camera]",
    );
    let resolved = resolve_variant(&scene, 7);
    assert_eq!(resolved["all"], json!([7, 7, 107, 100]));
    assert_eq!(resolved["output_name"], "f7_$(camera_name)");
}

#[test]
fn use_merges_a_drawn_mapping_under_the_own_keys() {
    let scene = load(
        "
        simulation_time: 0
        kinds:
        - {subtype: cube, size: 2, density: 1, friction: 0.1}
        - {subtype: cylinder, radius: 1, height: 3, density: 2, friction: 0.2}
        thing:
          type: geometry
          physics: rigidbody
          use: {distribution_type: set, values: '$[/kinds]'}
          friction: 0.9
          roughness: $[density] / 10",
    );
    let mut seen = std::collections::BTreeSet::new();
    for index in 0..12 {
        let thing = &resolve_variant(&scene, index)["thing"];
        let (mass, roughness) =
            if thing["subtype"] == "cube" { (8.0, 0.1) } else { (6.0 * std::f64::consts::PI, 0.2) };
        assert_within(States::of(&clip_of(&scene, index)).mass("thing"), mass, 1e-9);
        assert_eq!([&thing["friction"], &thing["roughness"]], [0.9, roughness]);
        seen.insert(thing["subtype"].to_string());
    }
    assert_eq!(seen.len(), 2);
}

#[test]
fn runaway_macros_are_refused() {
    let chain: String = (0..5000).map(|at| format!("v{at}: $[v{}] + 1\n", at + 1)).collect();
    let doubling: String =
        (0..60).map(|at| format!("v{}: ['$[v{at}]', '$[v{at}]']\n", at + 1)).collect();
    let cases = [
        (chain + "v5000: 0", "too long a chain"),
        (doubling + "v0: 0", "macros copy more than"),
        ("a: [1]\nb: $[a] * 10 ** 12".to_owned(), "items"),
        ("a: 9\nb: $[a] ** 9 ** 9".to_owned(), "too large"),
    ];
    for (scene, message) in cases {
        let error = load(&scene).resolve(0).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
