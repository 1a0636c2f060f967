//! `events`, on particles and on bodies.

use std::sync::Arc;

use super::formula::{FormulaAt, FullScope};
use crate::diag::{Spanned, suggestion};
use crate::expr::Comparison;
use crate::expr::formula::{Formula, Variable};
use crate::math::Vec3;
use crate::property::{
    Color, Form, Kind, Length, Located, OneOrMany, Positive, Reader, Real, Text, keywords,
    properties, same_word,
};
use crate::yaml::Node;

keywords! {
    /// What a condition looks at.
    pub enum EventVariable {
        X = "x",
        Y = "y",
        Z = "z",
        T = "t",
        Vx = "vx",
        Vy = "vy",
        Vz = "vz",
        V = "v",
    }
}

keywords! {
    /// How a condition compares.
    pub enum Relation {
        Equal = "==",
        NotEqual = "!=",
        Greater = ">",
        Less = "<",
        GreaterOrEqual = ">=",
        LessOrEqual = "<=",
    }
}

keywords! {
    /// How several conditions make one.
    pub enum Logic {
        And = "and",
        Or = "or",
    }
}

properties! {
    /// A comparison of one variable with a number.
    pub struct Condition {
        /// What is compared. `v` is the speed.
        variable: EventVariable;
        /// The comparison. In YAML it needs quotes.
        operator: Relation;
        /// The number to compare with, in scene units.
        value: Real;
    }
}

properties! {
    /// A contact or a break to wait for.
    pub struct Touching {
        /// The body that must be touched, or a list of bodies of which any one must be touched. The
        /// name of an entry with `count` means any copy. If there is also a formula, it must hold
        /// at the same time.
        #[since = 2]
        touch: Option<Located<OneOrMany<Located<Text>>>>;
        /// The least impulse that the contact must transmit within 0.02 s, in kg unit/s.
        #[since = 2]
        min_impulse: Option<Located<Length<Positive>>>;
        /// The body with a `fracture` that must have broken, or a list of bodies of which any one
        /// must have broken.
        #[since = 2]
        r#break: Option<OneOrMany<Located<Text>>>;
    }
}

properties! {
    /// A condition with actions. An event fires at most once for each particle or body, at the end
    /// of the first step in which the condition holds. `==` holds when the value is reached or
    /// crossed, and `!=` holds when the two sides differ by more than 0.01.
    pub struct Event with (touching: Touching) {
        /// The event's name in `report.json`.
        name: Located<Text>;
        /// The condition as a formula, such as "z < 0 and v > 2".
        when: Option<Located<FormulaAt<FullScope>>>;
        /// The condition as a list of comparisons, in place of `when`.
        conditions: Vec<Condition> = [];
        /// Whether all of the `conditions` must hold, or any one.
        logic: Logic = "and";
        /// The actions to run. `pause` ends the clip, and `remove` removes the particle or body.
        /// `release`, `wake` and `break` act on the event's own body, or on a named one as in
        /// `{break: NAME}`. `{change_color: C}` changes the colour. `{enable: NAME}` and
        /// `{disable: NAME}` switch a force or a field on and off.
        actions: Vec<Action> = [];
    }
}

impl Condition {
    fn formula(&self) -> Formula {
        let variable = match self.variable {
            EventVariable::X => Variable::Position(0),
            EventVariable::Y => Variable::Position(1),
            EventVariable::Z => Variable::Position(2),
            EventVariable::T => Variable::Time,
            EventVariable::Vx => Variable::Velocity(0),
            EventVariable::Vy => Variable::Velocity(1),
            EventVariable::Vz => Variable::Velocity(2),
            EventVariable::V => Variable::Speed,
        };
        let comparison = match self.operator {
            Relation::Equal => Comparison::Equal,
            Relation::NotEqual => Comparison::NotEqual,
            Relation::Greater => Comparison::Greater,
            Relation::Less => Comparison::Less,
            Relation::GreaterOrEqual => Comparison::GreaterOrEqual,
            Relation::LessOrEqual => Comparison::LessOrEqual,
        };
        Formula::comparison(variable, comparison, self.value)
    }
}

impl Event {
    /// Its condition as one formula. `None` if it has none, has both forms, or lists too many.
    pub fn condition(&self) -> Option<Formula> {
        let listed = self.conditions.iter().map(Condition::formula);
        match (&self.when, self.logic) {
            (None, _) if self.conditions.is_empty() => (self.touching.touch.is_some()
                || self.touching.r#break.is_some())
            .then(|| Formula::constant(1.0)),
            (Some(when), _) => self.conditions.is_empty().then(|| when.value.clone()),
            (None, Logic::And) => Formula::all(listed),
            (None, Logic::Or) => Formula::any(listed),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Action {
    Pause,
    Remove,
    ChangeColor(Vec3),
    /// A force mutable's name, and whether it is switched on.
    Switch(Spanned<Arc<str>>, bool),
    /// For the body of that name, or else the event's own.
    Command(Spanned<Command>, Option<Spanned<Arc<str>>>),
}

/// What an event can do to a rigid body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Release,
    Wake,
    Break,
}

impl Kind for Action {
    type Value = Action;

    fn read(node: &Node, reader: &mut Reader) -> Option<Action> {
        const WORDS: [&str; 8] =
            ["pause", "remove", "change_color", "enable", "disable", "release", "wake", "break"];
        let (word, value) = match node.entries() {
            [only] => (&*only.key, Some(&only.node)),
            _ => (node.text().unwrap_or(""), None),
        };
        match (WORDS.into_iter().find(|known| same_word(word, known)), value) {
            (Some("pause"), None) => Some(Action::Pause),
            (Some("remove"), None) => Some(Action::Remove),
            (Some("change_color"), Some(color)) => {
                Color::read(color, reader).map(Action::ChangeColor)
            }
            (Some(word @ ("enable" | "disable")), Some(name)) => {
                Some(Action::Switch(Located::<Text>::read(name, reader)?, word == "enable"))
            }
            (Some(word @ ("release" | "wake" | "break")), name) => {
                let value = match word {
                    "release" => Command::Release,
                    "wake" => Command::Wake,
                    _ => Command::Break,
                };
                let name = match name {
                    Some(name) => Some(Located::<Text>::read(name, reader)?),
                    None => None,
                };
                Some(Action::Command(Spanned { value, origin: node.origin }, name))
            }
            (Some(_), _) => {
                let hint = "`pause` and `remove` stand alone; the others take a value, as in `{enable: thrust}`";
                reader.mismatch_with(node, &Self::form(), hint.to_owned())
            }
            (None, _) => reader.mismatch_with(node, &Self::form(), suggestion(word, WORDS)),
        }
    }

    fn form() -> Form {
        let forms = vec![
            Form::Keyword(vec![&["pause"], &["remove"], &["release"], &["wake"], &["break"]]),
            Form::Dictionary(Box::new(Form::Anything)),
        ];
        Form::Named("an action", Box::new(Form::Either(forms)))
    }
}
