//! A USD layer as a tree whose time samples are made only as they are written.

use std::collections::HashSet;
use std::io;

use crate::math::{Mat4, Rotation, Vec3};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Float(f32),
    Double(f64),
    Token(String),
    Text(String),
    Asset(String),
    /// Two, three or four.
    Vector(Vec<f32>),
    Position(Vec3),
    Rotation(Rotation),
    Matrix(Mat4),
    Tokens(Vec<String>),
    Ints(Vec<u32>),
    Ids(Vec<u64>),
    /// An array whose items each have this many numbers.
    Floats(usize, Vec<f32>),
}

impl Value {
    pub fn token(text: &str) -> Value {
        Value::Token(text.to_owned())
    }

    pub fn vector(vector: Vec3) -> Value {
        Value::Vector(vector.iter().map(|&part| part as f32).collect())
    }

    pub fn vectors(vectors: impl IntoIterator<Item = Vec3>) -> Value {
        Value::Floats(
            3,
            vectors.into_iter().flat_map(|vector| <[f32; 3]>::from(vector.cast())).collect(),
        )
    }
}

pub type LazyTimeSamples<'a> = Box<dyn Fn(usize) -> io::Result<Value> + 'a>;

pub enum AttributeValue<'a> {
    /// Declared, with no value.
    None,
    Constant(Value),
    /// Time codes, and the value at the one with each index.
    Samples(Vec<f64>, LazyTimeSamples<'a>),
    /// The path of the attribute that it takes its value from.
    Connection(String),
}

pub struct Attribute<'a> {
    pub name: String,
    pub type_name: &'static str,
    pub is_uniform: bool,
    pub interpolation: Option<&'static str>,
    pub content: AttributeValue<'a>,
}

impl Attribute<'_> {
    /// Whether no schema declares it. Blender shows only such ones as custom properties.
    pub fn is_custom(&self) -> bool {
        self.name.starts_with("userProperties:")
    }
}

#[derive(Clone, Copy, Default)]
pub enum Specifier {
    #[default]
    Def,
    Over,
    Class,
}

#[derive(Default)]
pub struct Prim<'a> {
    pub specifier: Specifier,
    pub kind: &'static str,
    pub name: String,
    /// The path of the prim of this layer that it takes its content from.
    pub reference: Option<String>,
    /// It overrides an instance, whose descendants take no opinions while it is one.
    pub stops_instancing: bool,
    /// The path of its material.
    pub material: Option<String>,
    /// The API schema of a prim that has no material.
    pub schema: Option<&'static str>,
    pub attributes: Vec<Attribute<'a>>,
    pub children: Vec<Prim<'a>>,
    child_names: HashSet<String>,
}

pub struct Layer<'a> {
    pub metadata: Vec<(&'static str, Value)>,
    /// The file that it lies over.
    pub sublayer: Option<String>,
    pub prims: Vec<Prim<'a>>,
}

impl<'a> Prim<'a> {
    pub fn new(kind: &'static str, name: &str) -> Prim<'a> {
        Prim { kind, name: name.to_owned(), ..Prim::default() }
    }

    pub fn applied_schema(&self) -> Option<&'static str> {
        self.material.as_ref().map(|_| "MaterialBindingAPI").or(self.schema)
    }

    pub fn add(
        &mut self,
        type_name: &'static str,
        name: &str,
        content: AttributeValue<'a>,
    ) -> &mut Attribute<'a> {
        self.attributes.push_mut(Attribute {
            name: name.to_owned(),
            type_name,
            is_uniform: false,
            interpolation: None,
            content,
        })
    }

    pub fn set(&mut self, type_name: &'static str, name: &str, value: Value) -> &mut Attribute<'a> {
        self.add(type_name, name, AttributeValue::Constant(value))
    }

    /// One value for each time code, or a constant if they are all the same.
    pub fn key(
        &mut self,
        type_name: &'static str,
        name: &str,
        keys: impl IntoIterator<Item = (f64, Value)>,
    ) {
        let (times, mut values): (Vec<f64>, Vec<Value>) = keys.into_iter().unzip();
        match values.iter().all(|value| *value == values[0]) {
            true => self.set(type_name, name, values.swap_remove(0)),
            false => self.add(
                type_name,
                name,
                AttributeValue::Samples(times, Box::new(move |at| Ok(values[at].clone()))),
            ),
        };
    }

    /// Puts the transform attributes that it has in force, in the order that they were added.
    pub fn order_transforms(&mut self) {
        let names = self
            .attributes
            .iter()
            .map(|attribute| attribute.name.clone())
            .filter(|name| name.starts_with("xformOp:"));
        self.set("token[]", "xformOpOrder", Value::Tokens(names.collect())).is_uniform = true;
    }

    /// Adds a child under the nearest name that USD allows and no sibling has. If that is not the
    /// name that it came with, it keeps that one as `userProperties:name`.
    pub fn adopt(&mut self, mut child: Prim<'a>) -> &mut Prim<'a> {
        let mut name: String =
            child.name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            name.insert(0, '_');
        }
        let mut choices =
            std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}")));
        let name = choices.find(|name| self.child_names.insert(name.clone())).unwrap_or_default();
        let given = std::mem::replace(&mut child.name, name);
        if given != child.name {
            child.set("string", "userProperties:name", Value::Text(given));
        }
        self.children.push_mut(child)
    }
}
