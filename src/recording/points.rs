//! The positions and velocities of many points, in memory or, if they are too many, on disk.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use memmap2::MmapMut;

use crate::math::Vec3;

pub type Point = [f32; 3];

/// A point that is not alive is NaN.
#[derive(Debug)]
pub struct Points {
    pub positions: PointCache,
    pub velocities: PointCache,
}

impl Points {
    /// With `spills`, frames go to nameless temporary files, which vanish with the process.
    pub fn new(count: usize, frames: usize, spills: bool) -> io::Result<Points> {
        let cache = || PointCache::new(count, frames, spills);
        Ok(Points { positions: cache()?, velocities: cache()? })
    }

    pub fn count(&self) -> usize {
        self.positions.count
    }
}

/// One vector for each point in each frame.
#[derive(Debug)]
pub struct PointCache {
    count: usize,
    /// How many frames there are so far.
    filled: usize,
    /// How many of the first no longer count.
    dropped: usize,
    store: Store,
}

#[derive(Debug)]
enum Store {
    Memory(MmapMut),
    Disk(Mutex<File>),
}

/// Fresh memory in huge pages. Faulting in small ones takes nearly as long as simulating.
fn pages(bytes: usize) -> io::Result<MmapMut> {
    let pages = MmapMut::map_anon(bytes)?;
    #[cfg(target_os = "linux")]
    pages.advise(memmap2::Advice::HugePage).ok();
    Ok(pages)
}

impl PointCache {
    pub fn new(count: usize, frames: usize, spills: bool) -> io::Result<PointCache> {
        let store = match spills {
            true => Store::Disk(Mutex::new(tempfile::tempfile()?)),
            false => Store::Memory(pages(count * frames * size_of::<Point>())?),
        };
        Ok(PointCache { count, filled: 0, dropped: 0, store })
    }

    /// How many points a frame has.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The mean position of the living, if there are any.
    pub fn center(&self, frame: usize) -> io::Result<Option<Vec3>> {
        let points = self.get(frame)?;
        let living = points.iter().filter(|point| !point[0].is_nan());
        let (sum, count) = living
            .fold((Vec3::zeros(), 0), |(sum, n), p| (sum + Vec3::from(p.map(f64::from)), n + 1));
        Ok((count > 0).then(|| sum / f64::from(count)))
    }

    /// Adds a frame, whose points `fill` sets.
    pub fn push(&mut self, fill: impl FnOnce(&mut [Point])) -> io::Result<()> {
        let start = self.filled * self.count;
        self.filled += 1;
        match &mut self.store {
            Store::Memory(all) => fill(&mut bytemuck::cast_slice_mut(all)[start..][..self.count]),
            Store::Disk(file) => {
                let mut frame = vec![[0.0; 3]; self.count];
                fill(&mut frame);
                let file = file.get_mut().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::End(0))?;
                file.write_all(bytemuck::cast_slice(&frame))?;
            }
        }
        Ok(())
    }

    /// Adds some frames for the caller to set, unless they go to disk.
    pub fn extend(&mut self, frames: usize) -> Option<impl Iterator<Item = &mut [Point]>> {
        let Store::Memory(all) = &mut self.store else { return None };
        let room = &mut bytemuck::cast_slice_mut(all)[self.filled * self.count..];
        self.filled += frames;
        Some(room.chunks_mut(self.count.max(1)).take(frames))
    }

    /// How many frames have been added.
    pub fn filled(&self) -> usize {
        self.filled
    }

    pub fn drop_first(&mut self, frames: usize) {
        self.dropped += frames;
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self.store, Store::Disk(_))
    }

    pub fn get(&self, frame: usize) -> io::Result<Cow<'_, [Point]>> {
        let frame = frame + self.dropped;
        match &self.store {
            Store::Memory(all) => {
                Ok(Cow::Borrowed(&bytemuck::cast_slice(all)[frame * self.count..][..self.count]))
            }
            Store::Disk(file) => {
                let mut points = vec![[0.0; 3]; self.count];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start((frame * self.count * size_of::<Point>()) as u64))?;
                file.read_exact(bytemuck::cast_slice_mut(&mut points))?;
                Ok(points.into())
            }
        }
    }

    /// The paths of some of the points through the first `frames` frames.
    pub fn paths(&self, chosen: &[usize], frames: usize) -> io::Result<Vec<Vec<Point>>> {
        let mut paths = vec![Vec::with_capacity(frames); chosen.len()];
        for frame in 0..frames {
            let points = self.get(frame)?;
            paths.iter_mut().zip(chosen).for_each(|(path, &at)| path.push(points[at]));
        }
        Ok(paths)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_on_disk_read_back_as_those_in_memory() {
        let paths = [false, true].map(|spills| {
            let mut frames = PointCache::new(3, 4, spills).unwrap();
            for frame in 0..4u8 {
                frames
                    .push(|all| {
                        all.copy_from_slice(&[0, 1, 2].map(|at| [frame, at, 7].map(f32::from)))
                    })
                    .unwrap();
                assert_eq!(frames.get(0).unwrap()[2], [0.0, 2.0, 7.0]);
            }
            frames.paths(&[2, 0], 4).unwrap()
        });
        assert_eq!(paths[0], paths[1]);
        assert_eq!(paths[1][0][3], [3.0, 2.0, 7.0]);
    }
}
