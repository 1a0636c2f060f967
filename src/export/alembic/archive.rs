//! Alembic's objects and properties in Ogawa. Each sample is written as it is made, so memory does not grow with the clip.

use std::collections::HashMap;
use std::io;

use sha2::{Digest, Sha256};

use super::ogawa::{Child, Ogawa};
use crate::export::writer::SeekWrite;

/// That of the library whose files these follow, 1.8.3.
const LIBRARY_VERSION: u32 = 10803;
/// In place of an index into the archive's list, it says that metadata is spelt out.
const INLINE_METADATA: u8 = 0xff;

// The bits of a property's header.
const WIDE_SIZES: u32 = 2 << 2;
const HAS_TIME_SAMPLING: u32 = 0x100;
const IS_HOMOGENEOUS: u32 = 0x400;
const IS_CONSTANT: u32 = 0x800;

/// Alembic's numbers for its plain types.
#[derive(Clone, Copy)]
pub(super) enum Plain {
    Bool = 0,
    U8 = 1,
    I8 = 2,
    U32 = 5,
    I32 = 6,
    U64 = 7,
    F32 = 10,
    F64 = 11,
}

/// A scalar or an array property, to which a sample is added for each frame, or just one.
pub(super) struct Samples {
    name: &'static str,
    metadata: &'static str,
    plain: Plain,
    /// How many plain values an item has.
    extent: u8,
    is_array: bool,
    /// Each with its length in bytes.
    blocks: Vec<(Child, usize)>,
}

impl Samples {
    pub fn scalar(name: &'static str, plain: Plain, extent: u8, metadata: &'static str) -> Samples {
        Samples { name, metadata, plain, extent, is_array: false, blocks: Vec::new() }
    }

    pub fn array(name: &'static str, plain: Plain, extent: u8, metadata: &'static str) -> Samples {
        Samples { is_array: true, ..Samples::scalar(name, plain, extent, metadata) }
    }
}

/// A property or an object that has been written, with the header by which its parent lists it.
pub(super) struct Member {
    group: Child,
    header: Vec<u8>,
}

pub(super) struct Archive<'a> {
    file: Ogawa<'a>,
    /// By their keys, so that equal samples are stored once.
    known: HashMap<[u8; 16], Child>,
}

fn sized(text: &str) -> Vec<u8> {
    [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()
}

fn property_header(bits: u32, numbers: &[u32], name: &str, metadata: &str) -> Vec<u8> {
    let words = [bits | WIDE_SIZES | u32::from(INLINE_METADATA) << 20]
        .into_iter()
        .chain(numbers.iter().copied());
    words.flat_map(u32::to_le_bytes).chain(sized(name)).chain(sized(metadata)).collect()
}

impl<'a> Archive<'a> {
    pub fn new(out: &'a mut dyn SeekWrite) -> io::Result<Archive<'a>> {
        Ok(Archive { file: Ogawa::new(out)?, known: HashMap::new() })
    }

    pub fn add(&mut self, samples: &mut Samples, bytes: &[u8]) -> io::Result<()> {
        // Readers only compare keys, so any hash will do.
        let key: [u8; 16] = *Sha256::digest(bytes).first_chunk().expect("it has 32 bytes");
        let block = match self.known.get(&key) {
            Some(&block) => block,
            None => self.file.block(&[&key, bytes])?,
        };
        self.known.insert(key, block);
        samples.blocks.push((block, bytes.len()));
        Ok(())
    }

    /// With one sample, for the whole clip.
    pub fn constant(&mut self, mut samples: Samples, bytes: &[u8]) -> io::Result<Member> {
        self.add(&mut samples, bytes)?;
        self.property(samples)
    }

    pub fn property(
        &mut self,
        Samples { name, metadata, plain, extent, is_array, blocks }: Samples,
    ) -> io::Result<Member> {
        let is_constant = blocks.iter().all(|block| *block == blocks[0]);
        let is_homogeneous = blocks.iter().all(|block| block.1 == blocks[0].1);
        // An array's sample is followed by its dimensions, which are left out where there is one.
        let stored = blocks.iter().take(if is_constant { 1 } else { usize::MAX });
        let children = stored
            .flat_map(|&(block, _)| [Some(block), is_array.then_some(Child::EMPTY_BLOCK)])
            .flatten();
        let flags = HAS_TIME_SAMPLING
            | (u32::from(is_constant) * IS_CONSTANT)
            | (u32::from(is_homogeneous) * IS_HOMOGENEOUS);
        let bits =
            (1 + u32::from(is_array)) | (plain as u32) << 4 | flags | u32::from(extent) << 12;
        let header = property_header(bits, &[blocks.len() as u32, 1], name, metadata);
        Ok(Member { group: self.file.group(&Vec::from_iter(children))?, header })
    }

    /// `first` goes before the members, and `last` after their headers.
    fn list(&mut self, first: Option<Child>, members: &[Member], last: &[u8]) -> io::Result<Child> {
        let headers = Vec::from_iter(members.iter().map(|member| &member.header[..]).chain([last]));
        let headers = (first.is_some() || !members.is_empty())
            .then(|| self.file.block(&headers))
            .transpose()?;
        self.file.group(&Vec::from_iter(
            first.into_iter().chain(members.iter().map(|member| member.group)).chain(headers),
        ))
    }

    pub fn compound(
        &mut self,
        name: &str,
        metadata: &str,
        members: &[Member],
    ) -> io::Result<Member> {
        Ok(Member {
            group: self.list(None, members, &[])?,
            header: property_header(0, &[], name, metadata),
        })
    }

    pub fn object(
        &mut self,
        name: &str,
        metadata: &str,
        properties: &[Member],
        children: &[Member],
    ) -> io::Result<Member> {
        // It ends in a hash of its properties and one of its children. Those differ for any two objects.
        let hash = |members: &[Member]| {
            let words = members.iter().fold(Sha256::new(), |hash, it| {
                hash.chain_update(it.group.to_bytes()).chain_update(&it.header)
            });
            words.finalize()[..16].to_vec()
        };
        let own = self.list(None, properties, &[])?;
        let group = self.list(Some(own), children, &[hash(properties), hash(children)].concat())?;
        Ok(Member { group, header: [sized(name), vec![INLINE_METADATA], sized(metadata)].concat() })
    }

    pub fn finish(mut self, objects: &[Member], fps: f64, frames: usize) -> io::Result<()> {
        // Each has its most samples, the length of its cycle, and the one time in that.
        let sampling = |count: u32, seconds: f64| {
            [
                &count.to_le_bytes()[..],
                &seconds.to_le_bytes(),
                &1u32.to_le_bytes(),
                &0f64.to_le_bytes(),
            ]
            .concat()
        };
        let metadata = format!("FramesPerTimeUnit={fps:.6};_ai_Application=simkiln");
        let parts = [
            self.file.block(&[&0u32.to_le_bytes()])?,
            self.file.block(&[&LIBRARY_VERSION.to_le_bytes()])?,
            self.object("", "", &[], objects)?.group,
            self.file.block(&[metadata.as_bytes()])?,
            self.file.block(&[&sampling(1, 1.0), &sampling(frames as u32, 1.0 / fps)])?,
            Child::EMPTY_BLOCK,
        ];
        let root = self.file.group(&parts)?;
        self.file.finish(root)
    }
}
