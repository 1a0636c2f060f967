//! What the cameras need to know besides where things are.

use std::sync::Arc;

use crate::diag::{Diagnostic, Findings};
use crate::dialect::Dialect;
use crate::random::{VariantKey, hash_text, scramble};
use crate::scene::{Labelling, Render, RenderQuality, Scene};

/// Ids are 16 bits, and 0 is the background.
pub const MAX_IDS: usize = u16::MAX as usize;

#[derive(Clone, Debug)]
pub struct Imaging {
    pub render: Render,
    pub labelling: Labelling,
    pub dialect: Dialect,
    /// The source of the variant's noise.
    pub stream: u64,
}

/// How much work a picture gets.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub samples: u32,
    pub bounces: u32,
    pub denoise: bool,
}

impl Imaging {
    pub fn sampling(&self) -> Sampling {
        let Render { quality, samples, bounces, denoise, .. } = self.render;
        let preset = match quality {
            RenderQuality::Draft => [2, 2],
            RenderQuality::Normal => [16, 4],
            RenderQuality::High => [64, 8],
            RenderQuality::Best => [256, 16],
        };
        Sampling {
            samples: samples.unwrap_or(preset[0]) as u32,
            bounces: bounces.unwrap_or(preset[1]) as u32,
            denoise: denoise.unwrap_or(true),
        }
    }

    /// The id of a class. It depends on nothing that is drawn, so it is the same in every variant.
    /// `None` if the scene lists its classes and this is not one.
    pub fn class(&self, label: &str) -> Option<u16> {
        let from_zero = match &self.labelling.classes {
            Some(classes) => classes.iter().position(|class| &**class == label)?,
            None => (scramble(hash_text(&[label])) % MAX_IDS as u64) as usize,
        };
        u16::try_from(from_zero + 1).ok()
    }
}

pub(super) fn compile(scene: &Scene, key: VariantKey, findings: &mut Findings) -> Imaging {
    let (render, labelling) = (&scene.settings.render, &scene.settings.labelling);
    if let Some(classes) = &labelling.classes {
        let mut sorted: Vec<&Arc<str>> = classes.iter().collect();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            let text = format!("`classes` lists `{}` twice", pair[0]);
            findings.push(Diagnostic::error(classes.origin, text).hint("remove one"));
        }
        if classes.len() > MAX_IDS {
            let text = format!("`classes` lists {}, and the limit is {MAX_IDS}", classes.len());
            findings.push(Diagnostic::error(classes.origin, text).hint("merge some"));
        }
    }
    let most = labelling.max_area_threshold;
    if scene.dialect == Dialect::Iro && *most > 0.0 && *most <= 0.01 {
        let text = "in an IRO file this is a percentage, so all but the smallest things get no box";
        findings.push(Diagnostic::note(most.origin, text).hint("half of the image is 50"));
    }
    Imaging {
        render: render.clone(),
        labelling: labelling.clone(),
        dialect: scene.dialect,
        stream: key.stream(&["/render"]),
    }
}
