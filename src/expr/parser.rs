//! Tokens to a tree, by recursive descent from the loosest operator to the tightest.

use std::ops::Range;

use super::lexer::{Token, tokens};
use super::{Comparison, Expr, ExprError, Grammar, Kind, Operator};

/// Bounds the recursion of the parser itself: brackets, signs and powers inside each other.
const MAX_NESTING: usize = 64;
/// Bounds the recursion of everything that walks the tree, where a long sum is deep too.
const MAX_DEPTH: usize = 500;

type Parsed = Result<Expr, ExprError>;

pub(super) fn parse(text: &str, grammar: Grammar) -> Parsed {
    let mut parser = Parser { text, tokens: tokens(text)?, next: 0, grammar, nesting: 0 };
    let expr = parser.choice()?;
    match parser.peek() {
        Token::End => Ok(expr),
        Token::Symbol(",") => Err(parser.unexpected("write decimals with a point, as in 0.5")),
        _ => Err(parser.unexpected("an operator or a `(` is missing before it")),
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    grammar: Grammar,
    nesting: usize,
}

pub(super) fn node(kind: Kind, bytes: Range<usize>) -> Parsed {
    let depth = 1 + kind.children().iter().map(|child| child.depth).max().unwrap_or(0);
    if depth > MAX_DEPTH {
        let text = format!("the expression chains more than {MAX_DEPTH} operations");
        return Err(ExprError::new(bytes, text, "split it into several"));
    }
    Ok(Expr { kind, bytes, depth })
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.next].0
    }

    fn here(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    fn is_formula(&self) -> bool {
        self.grammar == Grammar::Formula
    }

    fn at(&self, word: &str) -> bool {
        match self.peek() {
            Token::Symbol(symbol) => *symbol == word,
            Token::Name(name) if self.is_formula() => name.eq_ignore_ascii_case(word),
            Token::Name(name) => *name == word,
            _ => false,
        }
    }

    fn take(&mut self, word: &str) -> bool {
        let found = self.at(word);
        self.next += usize::from(found);
        found
    }

    fn take_in_formula(&mut self, word: &str) -> bool {
        self.is_formula() && self.take(word)
    }

    fn expect(&mut self, word: &str) -> Result<(), ExprError> {
        if self.take(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}` is missing"))) }
    }

    fn unexpected(&self, hint: &str) -> ExprError {
        let text = match self.peek() {
            Token::End => "the expression ends too early".to_owned(),
            _ => format!("unexpected `{}`", &self.text[self.here()]),
        };
        ExprError::new(self.here(), text, hint)
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Parsed) -> Parsed {
        if self.nesting == MAX_NESTING {
            let text = format!("the expression nests more than {MAX_NESTING} deep");
            return Err(ExprError::new(self.here(), text, "use fewer brackets"));
        }
        self.nesting += 1;
        let parsed = rule(self);
        self.nesting -= 1;
        parsed
    }

    fn choice(&mut self) -> Parsed {
        let first = self.or()?;
        let bytes = self.here();
        let (condition, when_true) = if self.take_in_formula("?") {
            let when_true = self.nested(Self::choice)?;
            self.expect(":")?;
            (first, when_true)
        } else if !self.is_formula() && self.take("if") {
            let condition = self.or()?;
            self.expect("else")?;
            (condition, first)
        } else {
            return Ok(first);
        };
        node(Kind::Choose(Box::new([condition, when_true, self.nested(Self::choice)?])), bytes)
    }

    /// `operand (operator operand)*`, grouped to the left.
    fn chain(
        &mut self,
        operand: fn(&mut Self) -> Parsed,
        operator: fn(&mut Self) -> Option<Operator>,
    ) -> Parsed {
        let mut left = operand(self)?;
        loop {
            let bytes = self.here();
            let Some(found) = operator(self) else { return Ok(left) };
            left = node(Kind::Binary(found, Box::new([left, operand(self)?])), bytes)?;
        }
    }

    fn one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(word, _)| self.take(word)).map(|&(_, meaning)| meaning)
    }

    fn or(&mut self) -> Parsed {
        self.chain(Self::and, |p| (p.take("or") || p.take_in_formula("||")).then_some(Operator::Or))
    }

    fn and(&mut self) -> Parsed {
        self.chain(Self::not, |p| {
            (p.take("and") || p.take_in_formula("&&")).then_some(Operator::And)
        })
    }

    fn not(&mut self) -> Parsed {
        let bytes = self.here();
        if self.take("not") {
            return node(Kind::Not(Box::new(self.nested(Self::not)?)), bytes);
        }
        self.comparison()
    }

    fn comparison(&mut self) -> Parsed {
        use Comparison::*;
        const TABLE: [(&str, Comparison); 8] = [
            ("==", Equal),
            ("===", Equal),
            ("!=", NotEqual),
            ("!==", NotEqual),
            ("<", Less),
            ("<=", LessOrEqual),
            (">", Greater),
            (">=", GreaterOrEqual),
        ];
        let first = self.sum()?;
        let bytes = self.here();
        let mut rest = Vec::new();
        while let Some(comparison) = self.one_of(&TABLE) {
            rest.push((comparison, self.sum()?));
        }
        if rest.is_empty() { Ok(first) } else { node(Kind::Compare(Box::new(first), rest), bytes) }
    }

    fn sum(&mut self) -> Parsed {
        self.chain(Self::product, |p| p.one_of(&[("+", Operator::Add), ("-", Operator::Subtract)]))
    }

    fn product(&mut self) -> Parsed {
        use Operator::*;
        self.chain(Self::signed, |p| {
            let written = p.one_of(&[("*", Multiply), ("/", Divide), ("%", Remainder)]);
            written.or_else(|| match p.grammar {
                Grammar::Python => p.take("//").then_some(FloorDivide),
                Grammar::Formula => p.starts_implied_factor().then_some(Multiply),
            })
        })
    }

    /// `2x` and `2(x + 1)` multiply. `x 2` does not: it is more likely a lost operator.
    fn starts_implied_factor(&self) -> bool {
        let is_word = ["and", "or", "not"].iter().any(|word| self.at(word));
        matches!(self.peek(), Token::Name(_) | Token::Symbol("(")) && !is_word
    }

    fn signed(&mut self) -> Parsed {
        let bytes = self.here();
        if self.take("-") {
            node(Kind::Negate(Box::new(self.nested(Self::signed)?)), bytes)
        } else if self.take_in_formula("!") {
            node(Kind::Not(Box::new(self.nested(Self::signed)?)), bytes)
        } else if self.take("+") {
            self.nested(Self::signed)
        } else {
            self.power()
        }
    }

    fn power(&mut self) -> Parsed {
        let base = self.subscripted()?;
        let bytes = self.here();
        if self.take("**") || self.take_in_formula("^") {
            let operands = Box::new([base, self.nested(Self::signed)?]);
            return node(Kind::Binary(Operator::Power, operands), bytes);
        }
        Ok(base)
    }

    fn subscripted(&mut self) -> Parsed {
        let mut value = self.atom()?;
        while !self.is_formula() && self.at("[") {
            let bytes = self.here();
            self.next += 1;
            let start = self.slice_part()?;
            let kind = match start {
                Some(index) if !self.at(":") => Kind::Item(Box::new([value, index])),
                _ => {
                    self.expect(":")?;
                    let end = self.slice_part()?;
                    let stride = if self.take(":") { self.slice_part()? } else { None };
                    Kind::Slice(Box::new(value), Box::new([start, end, stride]))
                }
            };
            self.expect("]")?;
            value = node(kind, bytes)?;
        }
        Ok(value)
    }

    fn slice_part(&mut self) -> Result<Option<Expr>, ExprError> {
        (!self.at(":") && !self.at("]")).then(|| self.nested(Self::choice)).transpose()
    }

    fn atom(&mut self) -> Parsed {
        let bytes = self.here();
        let kind = match self.peek().clone() {
            Token::Int(whole) => Kind::Int(whole),
            Token::Real(real) => Kind::Real(real),
            Token::Macro(index) => Kind::Macro(index),
            Token::Text(text) if !self.is_formula() => Kind::Text(text.to_owned()),
            Token::Name(name) => return self.name_or_call(name),
            Token::Symbol("(") => return self.bracketed(),
            Token::Symbol("[") if !self.is_formula() => {
                self.next += 1;
                return node(Kind::List(self.items("]")?), bytes);
            }
            _ => return Err(self.unexpected("a number, a name or a `(` is missing")),
        };
        self.next += 1;
        node(kind, bytes)
    }

    fn name_or_call(&mut self, name: &str) -> Parsed {
        let bytes = self.here();
        self.next += 1;
        let is_factor = self.is_formula() && super::formula::is_value_name(name);
        if !is_factor && self.take("(") {
            return node(Kind::Call(name.to_owned(), self.items(")")?), bytes);
        }
        node(Kind::Name(name.to_owned()), bytes)
    }

    fn bracketed(&mut self) -> Parsed {
        let bytes = self.here();
        self.next += 1;
        let first = self.nested(Self::choice)?;
        if !self.is_formula() && self.take(",") {
            let tuple = std::iter::once(first).chain(self.items(")")?);
            return node(Kind::List(tuple.collect()), bytes);
        }
        self.expect(")")?;
        Ok(first)
    }

    fn items(&mut self, close: &str) -> Result<Vec<Expr>, ExprError> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(self.nested(Self::choice)?);
            if !self.take(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(items)
    }
}
