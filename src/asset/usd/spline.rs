//! USD's animation splines: their text, and their values as time samples.

use logos::Lexer;
use openusd::usda::token::Token;

/// Straight pieces for a curve between two knots. An ease then errs by under 0.002 % of its rise.
const PIECES: usize = 256;
/// A jump is a ramp this many time codes long.
const INSTANT: f64 = 1e-6;
const MAX_SAMPLES: f64 = 100_000.0;

/// A time code, and a value unless it is blocked.
type Sample = (f64, Option<f64>);

#[derive(Default)]
pub(super) struct Spline {
    is_hermite: bool,
    /// Before the first knot, and after the last.
    extrapolation: [Extrapolation; 2],
    has_inner_loops: bool,
    knots: Vec<Knot>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Extrapolation {
    Blocked,
    #[default]
    Held,
    Linear,
    Sloped(f64),
    Repeat,
    Reset,
    Oscillate,
}

#[derive(Clone, Copy, Default)]
struct Knot {
    time: f64,
    /// Each is for the side before it, and then for the side after it.
    values: [f64; 2],
    tangents: [Tangent; 2],
    next: Segment,
}

#[derive(Clone, Copy, Default)]
struct Tangent {
    width: f64,
    slope: f64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Segment {
    Blocked,
    #[default]
    Held,
    Linear,
    Curve,
}

impl Spline {
    /// Takes the tokens from `=` to the closing brace.
    pub fn parse<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> Result<Spline, String> {
        let (mut spline, mut entry) = (Spline::default(), Vec::new());
        let (mut braces, mut parentheses) = (0, 0);
        loop {
            let Some(Ok(token)) = lexer.next() else {
                return Err("this spline is not closed".to_owned());
            };
            match token {
                Token::Punctuation('=') if braces == 0 => {}
                Token::Punctuation('{') => braces += 1,
                _ if braces == 0 => return Err("expected `= {` after `spline`".to_owned()),
                Token::Punctuation('}') if braces == 1 => {
                    return spline.add(&entry).map(|()| spline);
                }
                Token::Punctuation('}') => braces -= 1,
                // A knot's custom data.
                _ if braces > 1 => {}
                Token::Punctuation('(') => parentheses += 1,
                Token::Punctuation(')') => parentheses -= 1,
                Token::Punctuation(',') if parentheses == 0 => {
                    spline.add(&std::mem::take(&mut entry))?
                }
                Token::Punctuation(',' | ':') => {}
                _ => entry.extend(lexer.slice().split(':').filter(|word| !word.is_empty())),
            }
        }
    }

    /// One entry, as its words and numbers.
    fn add(&mut self, entry: &[&str]) -> Result<(), String> {
        let mistake = || format!("`{}` is no entry of a spline", entry.join(" "));
        match entry {
            [] | ["bezier"] => {}
            ["hermite"] => self.is_hermite = true,
            ["loop", ..] => self.has_inner_loops = true,
            [side @ ("pre" | "post"), mode @ ..] => {
                self.extrapolation[usize::from(*side == "post")] = match mode {
                    ["none"] => Extrapolation::Blocked,
                    ["held"] => Extrapolation::Held,
                    ["linear"] => Extrapolation::Linear,
                    ["sloped", slope] => Extrapolation::Sloped(number(slope).ok_or_else(mistake)?),
                    ["loop", "repeat"] => Extrapolation::Repeat,
                    ["loop", "reset"] => Extrapolation::Reset,
                    ["loop", "oscillate"] => Extrapolation::Oscillate,
                    _ => return Err(mistake()),
                }
            }
            _ => {
                let knot = Knot::parse(entry).ok_or_else(mistake)?;
                match self.knots.binary_search_by(|other| other.time.total_cmp(&knot.time)) {
                    Ok(at) => self.knots[at] = knot,
                    Err(at) => self.knots.insert(at, knot),
                }
            }
        }
        Ok(())
    }

    /// In order, extrapolated to the ends of `range`. With them comes what had to be left out.
    pub fn samples(&self, range: [Option<f64>; 2]) -> (Vec<Sample>, Option<&'static str>) {
        let Some(last) = self.knots.last() else { return (Vec::new(), None) };
        let mut inner: Vec<Sample> =
            self.knots.windows(2).flat_map(|pair| self.segment(&pair[0], &pair[1])).collect();
        inner.push((last.time, Some(last.values[1])));
        let [before, after] = [0, 1].map(|side| self.beyond(side, &inner, range[side]));
        let lost = match (&before, &after) {
            _ if self.has_inner_loops => Some("the inner loop"),
            (None, _) | (_, None) => Some("the extrapolation"),
            _ => None,
        };
        let mut all = [before.unwrap_or_default(), inner, after.unwrap_or_default()].concat();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all.dedup_by(|a, b| (a.0 - b.0).abs() < INSTANT / 4.0);
        (all, lost)
    }

    /// From one knot to just before the next.
    fn segment(&self, from: &Knot, to: &Knot) -> Vec<Sample> {
        let (start, end, length) = (from.values[1], to.values[0], to.time - from.time);
        let mut samples = vec![(from.time, Some(start).filter(|_| from.next != Segment::Blocked))];
        if from.next == Segment::Curve {
            let [out, into] = [from.tangents[1], to.tangents[0]];
            let mut widths = [out.width, into.width].map(|width| width.max(0.0));
            if self.is_hermite {
                widths = [length / 3.0; 2];
            }
            // Longer tangents would turn the curve back in time.
            let excess = (widths[0] + widths[1] - (widths[0] * widths[1]).sqrt()) / length;
            let [a, b] = widths.map(|width| width / excess.max(1.0));
            let times = [from.time, from.time + a, to.time - b, to.time];
            let values = [start, start + a * out.slope, end - b * into.slope, end];
            let shares = (1..PIECES).map(|piece| piece as f64 / PIECES as f64);
            samples.extend(shares.map(|share| (bezier(times, share), Some(bezier(values, share)))));
        }
        let reached = match from.next {
            Segment::Blocked | Segment::Held => samples[0].1,
            Segment::Linear | Segment::Curve => Some(end),
        };
        if reached != Some(to.values[1]) || to.next == Segment::Blocked {
            samples.push((to.time - INSTANT, reached));
        }
        samples
    }

    /// The samples outside its knots on one side. `None` if they have no end, or are too many.
    fn beyond(&self, side: usize, inner: &[Sample], limit: Option<f64>) -> Option<Vec<Sample>> {
        let ends = [self.knots[0], self.knots[self.knots.len() - 1]];
        let (knot, sign, period) = (ends[side], [-1.0, 1.0][side], ends[1].time - ends[0].time);
        let (mode, edge) = (self.extrapolation[side], knot.time + sign * INSTANT);
        let slope = match mode {
            Extrapolation::Blocked => return Some(vec![(edge, None)]),
            Extrapolation::Held => 0.0,
            Extrapolation::Linear => self.slope_at_end(side),
            Extrapolation::Sloped(slope) => slope,
            _ if period == 0.0 => 0.0,
            _ => {
                let count = (sign * (limit? - knot.time) / period).ceil().max(0.0);
                let rise = ends[1].values[1] - ends[0].values[1];
                let cycle = |number: f64| {
                    inner.iter().map(move |&(time, value)| match mode {
                        Extrapolation::Oscillate if number % 2.0 != 0.0 => {
                            (ends[0].time + ends[1].time - time + number * period, value)
                        }
                        Extrapolation::Repeat => {
                            (time + number * period, value.map(|value| value + number * rise))
                        }
                        // A cycle's first value is shown from just after the last of the one before.
                        Extrapolation::Reset if time == ends[1 - side].time => {
                            (time + number * period + sign * INSTANT, value)
                        }
                        _ => (time + number * period, value),
                    })
                };
                let cycles = (1..=count as usize).flat_map(|number| cycle(sign * number as f64));
                return (count * inner.len() as f64 <= MAX_SAMPLES).then(|| cycles.collect());
            }
        };
        let on_line = |time: f64| (time, Some(knot.values[side] + slope * (time - knot.time)));
        let mut samples = Vec::new();
        if knot.values[side] != knot.values[1] {
            samples.push(on_line(edge));
        }
        if slope != 0.0 && sign * (limit? - edge) > 0.0 {
            samples.push(on_line(limit?));
        }
        Some(samples)
    }

    fn slope_at_end(&self, side: usize) -> f64 {
        let mut pairs = self.knots.windows(2);
        let Some(pair) = (if side == 0 { pairs.next() } else { pairs.last() }) else { return 0.0 };
        match pair[0].next {
            _ if pair[side].values[0] != pair[side].values[1] => 0.0,
            Segment::Blocked | Segment::Held => 0.0,
            Segment::Linear => {
                (pair[1].values[0] - pair[0].values[1]) / (pair[1].time - pair[0].time)
            }
            Segment::Curve => pair[side].tangents[1 - side].slope,
        }
    }
}

impl Knot {
    /// As in `12 1 & 2 ; pre 4 0 ; post curve 4 0`.
    fn parse(entry: &[&str]) -> Option<Knot> {
        let mut parts = entry.split(|word| *word == ";");
        let (time, before, after) = match *parts.next()? {
            [time, value] => (time, value, value),
            [time, before, "&", after] => (time, before, after),
            _ => return None,
        };
        let values = [number(before)?, number(after)?];
        let mut knot = Knot { time: number(time)?, values, ..Knot::default() };
        for part in parts {
            match part {
                [] => {}
                ["pre", tangent @ ..] => knot.tangents[0] = Tangent::parse(tangent)?,
                ["post", mode, tangent @ ..] => {
                    knot.tangents[1] = Tangent::parse(tangent)?;
                    knot.next = match *mode {
                        "none" => Segment::Blocked,
                        "held" => Segment::Held,
                        "linear" => Segment::Linear,
                        "curve" => Segment::Curve,
                        _ => return None,
                    };
                }
                _ => return None,
            }
        }
        Some(knot)
    }
}

impl Tangent {
    /// The name of an algorithm may follow, whose result the numbers already are.
    fn parse(words: &[&str]) -> Option<Tangent> {
        match words.iter().map_while(|word| number(word)).collect::<Vec<_>>()[..] {
            [] if words.is_empty() => Some(Tangent::default()),
            [slope] => Some(Tangent { width: 0.0, slope }),
            [width, slope] => Some(Tangent { width, slope }),
            _ => None,
        }
    }
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.abs() < 1e15)
}

fn bezier([a, b, c, d]: [f64; 4], share: f64) -> f64 {
    let rest = 1.0 - share;
    rest * rest * (rest * a + 3.0 * share * b) + share * share * (3.0 * rest * c + share * d)
}
