//! Baking a scene with one small camera, and reading what that wrote.

use std::io::Cursor;

use serde_json::Value;

use crate::harness::Folder;

pub const WIDTH: usize = 100;
/// A focal length of 100 pixels.
pub const LENS: &str = "camera_parameters: {screen_width: 100, screen_height: 60, focal_length: 36, horizontal_aperture: 36}";

pub struct Footage {
    pub folder: Folder,
    pub camera: Value,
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

    fn read(&self, name: &str) -> Vec<u8> {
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
