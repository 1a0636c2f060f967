//! Baking a scene with one small camera, and reading what that wrote.

use std::io::Cursor;
use std::ops::Range;

use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage, read_first_flat_layer_from_file};
use serde_json::Value;

use crate::harness::Folder;

pub const WIDTH: usize = 100;
/// A focal length of 100 pixels.
pub const LENS: &str = "camera_parameters: {screen_width: 100, screen_height: 60, focal_length: 36, horizontal_aperture: 36}";

pub struct Footage {
    pub folder: Folder,
    pub camera: Value,
}

/// One channel of an EXR file, row by row.
pub struct Channel(pub Vec<f64>);

impl Channel {
    pub fn at(&self, x: usize, y: usize) -> f64 {
        self.0[y * WIDTH + x]
    }

    pub fn mean(&self, columns: Range<usize>, rows: Range<usize>) -> f64 {
        let count = (columns.len() * rows.len()) as f64;
        rows.flat_map(|y| columns.clone().map(move |x| self.at(x, y))).sum::<f64>() / count
    }

    /// About the place under the camera of [`from_above`].
    pub fn middle(&self) -> f64 {
        self.mean(47..53, 27..33)
    }

    /// The root of the mean squared difference.
    pub fn distance(&self, other: &Channel) -> f64 {
        let squares = self.0.iter().zip(&other.0).map(|(own, other)| (own - other).powi(2));
        (squares.sum::<f64>() / self.0.len() as f64).sqrt()
    }

    /// The mean and the variance of the columns, weighted by their light.
    pub fn spread_across(&self) -> [f64; 2] {
        let moment = |power: i32| {
            let weighted = self
                .0
                .iter()
                .enumerate()
                .map(|(at, light)| light * ((at % WIDTH) as f64).powi(power));
            weighted.sum::<f64>() / self.0.iter().sum::<f64>()
        };
        [moment(1), moment(2) - moment(1).powi(2)]
    }
}

/// The red of frame 0 from above, with no denoising. `render` has further keys of that setting.
pub fn radiance(scene: &str, render: &str) -> Channel {
    let scene = format!("simulation_time: 0\nrender: {{denoise: false, {render}}}\n{scene}");
    Footage::from_above(&scene, "exr").channel("R", 0)
}

/// An image of latitude and longitude.
pub fn sky_image(size: (usize, usize), texel: impl Fn(usize, usize) -> f32 + Sync) -> Vec<u8> {
    let channels = SpecificChannels::rgb(|Vec2(x, y)| (texel(x, y), texel(x, y), texel(x, y)));
    let mut bytes = Cursor::new(Vec::new());
    Image::from_channels(size, channels).write().non_parallel().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

/// A square of `side` pixels, from their columns and rows.
pub fn rgba_png(side: usize, pixel: impl Fn(usize, usize) -> [u8; 4]) -> Vec<u8> {
    let pixels: Vec<u8> = (0..side * side).flat_map(|at| pixel(at % side, at / side)).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side as u32, side as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

/// Its width, its height and its bytes.
pub fn decode_png(bytes: Vec<u8>) -> (usize, usize, Vec<u8>) {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut samples).unwrap();
    (info.width as usize, info.height as usize, samples)
}

pub fn from_above(scene: &str) -> String {
    format!(
        "{scene}\ncamera: {{type: camera, {LENS}, transform_operators: [translate: [0, 0, 10]]}}"
    )
}

impl Footage {
    pub fn baked(folder: Folder, arguments: &str, formats: &str) -> Footage {
        folder.succeed(&format!("bake {arguments} -o out --format {formats}"));
        Footage { camera: folder.json("out/000000/camera/camera.json"), folder }
    }

    pub fn of(scene: &str, formats: &str) -> Footage {
        Footage::baked(Folder::with_scene(scene), "scene.yaml", formats)
    }

    /// From 10 m over the origin, where a metre is ten pixels.
    pub fn from_above(scene: &str, formats: &str) -> Footage {
        Footage::of(&from_above(scene), formats)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        self.folder.read(&format!("out/000000/camera/{name}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn file(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn id(&self, name: &str) -> u16 {
        self.camera["instances"][name].as_u64().unwrap() as u16
    }

    pub fn ids(&self, layer: &str, frame: usize) -> Vec<u16> {
        let (.., bytes) = decode_png(self.read(&format!("{layer}/{frame:04}.png")));
        bytes.as_chunks().0.iter().map(|pair| u16::from_be_bytes(*pair)).collect()
    }

    pub fn floats(&self, layer: &str, frame: usize) -> Vec<f32> {
        npyz::NpyFile::new(&self.read(&format!("{layer}/{frame:04}.npy"))[..])
            .unwrap()
            .into_vec()
            .unwrap()
    }

    pub fn channel(&self, name: &str, frame: usize) -> Channel {
        let path = self.folder.path(&format!("out/000000/camera/exr/{frame:04}.exr"));
        let channels = read_first_flat_layer_from_file(path).unwrap().layer_data.channel_data.list;
        let channel = channels.iter().find(|channel| channel.name == *name).unwrap();
        Channel(channel.sample_data.values_as_f32().map(f64::from).collect())
    }

    pub fn tracked<T: npyz::Deserialize>(&self, key: &str) -> Vec<T> {
        self.folder.array("out/000000/camera/tracks.npz", key)
    }

    /// The linear light of each pixel of frame 0, by its column and row.
    pub fn light(&self) -> impl Fn(usize, usize) -> [f64; 3] + use<> {
        let (.., bytes) = decode_png(self.read("rgb/0000.png"));
        let linear = |byte: u8| ((f64::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4);
        move |x, y| bytes.as_chunks::<3>().0[y * WIDTH + x].map(linear)
    }
}
