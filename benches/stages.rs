//! Times a scene's stages on one thread: `cargo bench --bench stages -- SCENE VARIANTS [FOLDER]`.
//! With a folder it writes each variant's files there. It prints JSON for `compare.py`.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;
use std::time::Instant;

use simkiln::{Clip, Format, SceneFile};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn timed<T>(total: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed().as_secs_f64();
    result
}

fn write(clip: &Clip, folder: &Path) -> Outcome<()> {
    fs::create_dir(folder)?;
    for format in [Format::Glb, Format::Npz] {
        clip.write(
            format,
            BufWriter::with_capacity(1 << 16, File::create(folder.join(format.file_name()))?),
        )?;
    }
    Ok(())
}

/// How far the particles named `swarm` end from the origin, on average.
fn mean_radius(clip: &Clip) -> Option<f64> {
    let positions =
        clip.arrays().into_iter().find(|array| array.name() == "particles/swarm/position")?;
    let (numbers, count) = (positions.numbers().ok()?, positions.shape()[1]);
    let last_frame = numbers[numbers.len() - 3 * count..].chunks(3);
    Some(
        last_frame.map(|point| point.iter().map(|x| x * x).sum::<f64>().sqrt()).sum::<f64>()
            / count as f64,
    )
}

fn main() -> Outcome<()> {
    let words: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let [path, variants, folder @ ..] = &words[..] else { return Ok(()) };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let (scene, mut radius) = (SceneFile::load(path, &[])?, None);
    let [mut preparing, mut simulating, mut writing] = [0.0; 3];
    for index in 0..variants.parse()? {
        let variant = timed(&mut preparing, || scene.variant(index))?;
        let clip = timed(&mut simulating, || variant.simulate())?;
        for folder in folder {
            timed(&mut writing, || write(&clip, &Path::new(folder).join(index.to_string())))?;
        }
        radius = mean_radius(&clip);
    }
    println!(
        "{}",
        serde_json::json!({"prepare": preparing, "simulate": simulating, "write": writing, "radius": radius})
    );
    Ok(())
}
