//! Ogawa, Alembic's container: a tree of groups whose leaves are blocks of bytes. Children are written before their group.

use std::io::{self, SeekFrom};

use crate::export::writer::SeekWrite;

/// The magic, the mark of a finished file, and the version.
const HEADER: &[u8; 8] = b"Ogawa\xff\x00\x01";
/// Set in the offset of a block, and clear in that of a group.
const BLOCK_BIT: u64 = 1 << 63;

/// A block or a group that has been written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Child(u64);

impl Child {
    pub const EMPTY_BLOCK: Child = Child(BLOCK_BIT);

    pub fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }
}

pub(super) struct Ogawa<'a> {
    out: &'a mut dyn SeekWrite,
    start: u64,
    length: u64,
}

impl<'a> Ogawa<'a> {
    pub fn new(out: &'a mut dyn SeekWrite) -> io::Result<Ogawa<'a>> {
        let mut file = Ogawa { start: out.stream_position()?, out, length: 0 };
        file.append(&[HEADER, &[0; 8]])?;
        Ok(file)
    }

    /// Gives the offset of the first byte.
    fn append(&mut self, parts: &[&[u8]]) -> io::Result<u64> {
        let offset = self.length;
        for part in parts {
            self.out.write_all(part)?;
            self.length += part.len() as u64;
        }
        Ok(offset)
    }

    pub fn block(&mut self, parts: &[&[u8]]) -> io::Result<Child> {
        let size = parts.iter().map(|part| part.len() as u64).sum::<u64>().to_le_bytes();
        Ok(Child(self.append(&[&[&size[..]], parts].concat())? | BLOCK_BIT))
    }

    pub fn group(&mut self, children: &[Child]) -> io::Result<Child> {
        let words = [children.len() as u64].into_iter().chain(children.iter().map(|child| child.0));
        Ok(Child(self.append(&[Vec::from_iter(words.map(u64::to_le_bytes)).as_flattened()])?))
    }

    pub fn finish(self, root: Child) -> io::Result<()> {
        self.out.seek(SeekFrom::Start(self.start + HEADER.len() as u64))?;
        self.out.write_all(&root.0.to_le_bytes())?;
        self.out.seek(SeekFrom::Start(self.start + self.length))?;
        self.out.flush()
    }
}
