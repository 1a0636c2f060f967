//! The materials of a Wavefront OBJ.

use super::SceneBuilder;
use crate::material::{
    AlphaMode, ChannelSource, Material, Slot, Texture, UvMapping, Wrap, pack_channels,
};
use crate::math::Vec3;

/// One number stands for a grey, and the library panics on fewer than three.
pub(super) fn with_full_colors(text: &str) -> Result<String, String> {
    let line = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [key @ ("Ka" | "Kd" | "Ks" | "Ke"), grey] => Ok(format!("{key} {grey} {grey} {grey}\n")),
        ["Ka" | "Kd" | "Ks" | "Ke"] | ["Ka" | "Kd" | "Ks" | "Ke", _, _] => {
            Err(format!("`{}` is no colour", line.trim()))
        }
        _ => Ok(format!("{line}\n")),
    };
    text.lines().map(line).collect()
}

pub(super) fn material(source: &tobj::Material, builder: &mut SceneBuilder) -> Material {
    let line = |key: &str| source.unknown_param.get(key).map(String::as_str);
    let share =
        |key: &str| line(key)?.trim().parse().ok().filter(|value| (0.0..=1.0).contains(value));
    // Blender's way of turning a shininess into a roughness.
    let from_shininess = source
        .shininess
        .filter(|value| *value >= 0.0)
        .map(|value| 1.0 - libm::sqrt(value.min(1000.0) / 1000.0));
    let mut material = Material {
        name: Some(source.name.as_str().into()),
        color: source.diffuse.unwrap_or([0.7; 3]).into(),
        alpha: source
            .dissolve
            .or(share("Tr").filter(|tr| *tr < 1.0).map(|tr| 1.0 - tr))
            .unwrap_or(1.0),
        metallic: share("Pm").unwrap_or(0.0),
        roughness: share("Pr").or(from_shininess).unwrap_or(0.6),
        ..Material::default()
    };
    // Many programs write 0 or 1 for an index that was never set.
    material.ior = source.optical_density.filter(|ior| *ior > 1.0).unwrap_or(material.ior);
    material.clearcoat.factor = share("Pc").unwrap_or(0.0);
    material.clearcoat.roughness = share("Pcr").unwrap_or(0.0);
    let mut emission = source.emissive.map(Vec3::from);
    if let Some(map) =
        source.diffuse_texture.as_deref().and_then(|map| texture(map, Slot::BaseColor, builder))
    {
        material.color = Vec3::repeat(1.0);
        material.textures.insert(Slot::BaseColor, map);
    }
    if let Some(map) = line("map_Ke").and_then(|map| texture(map, Slot::Emissive, builder)) {
        emission = emission.filter(|radiance| radiance.max() > 0.0).or(Some(Vec3::repeat(1.0)));
        material.textures.insert(Slot::Emissive, map);
    }
    material.set_emission(emission.unwrap_or_default());
    let has_opacity_map = add_opacity_map(source, &mut material, builder).is_some();
    if material.alpha < 1.0 || has_opacity_map {
        material.alpha_mode = AlphaMode::Blend;
    }
    material
}

/// Puts `map_d` in the alpha of the colour texture. If it is that same image, it is there already.
fn add_opacity_map(
    source: &tobj::Material,
    material: &mut Material,
    builder: &mut SceneBuilder,
) -> Option<()> {
    let opacity = texture(source.dissolve_texture.as_deref()?, Slot::Transmission, builder)?;
    let color = material.textures.get(&Slot::BaseColor);
    let is_shared = color.is_some_and(|color| color.image.digest == opacity.image.digest);
    let [red, green, blue] = [0, 1, 2].map(|at| Some(ChannelSource::new(&color?.image, at)));
    let alpha = ChannelSource::new(&opacity.image, if is_shared { 3 } else { 0 });
    let image = pack_channels([red, green, blue, Some(alpha)])
        .map_err(|why| builder.omit(format!("the `map_d` of `{}` is left out: {why}", source.name)))
        .ok()?;
    let packed = Texture { image, ..color.unwrap_or(&opacity).clone() };
    material.textures.insert(Slot::BaseColor, packed);
    Some(())
}

/// The options at the start of a line, and the name after them, which may hold spaces. An option
/// has one word, and then any further numbers.
fn split_options(line: &str) -> (&str, &str) {
    fn after_word(text: &str) -> Option<&str> {
        Some(text.split_once(char::is_whitespace)?.1.trim_start())
    }
    let is_number =
        |text: &str| text.split_whitespace().next().is_some_and(|word| word.parse::<f64>().is_ok());
    let mut name = line;
    while let Some(rest) = after_word(name).and_then(after_word).filter(|_| name.starts_with('-')) {
        name = rest;
        while let Some(rest) = after_word(name).filter(|_| is_number(name)) {
            name = rest;
        }
    }
    (&line[..line.len() - name.len()], name)
}

/// From what follows a keyword such as `map_Kd`: options such as `-s 2 2 1`, and then a name.
fn texture(line: &str, slot: Slot, builder: &mut SceneBuilder) -> Option<Texture> {
    let (options, name) = split_options(line);
    let after = |option: &'static str| {
        options.split_whitespace().skip_while(move |word| *word != option).skip(1)
    };
    let pair = |option: &'static str, default: f64| {
        let mut numbers = after(option).map_while(|word| word.parse().ok()).fuse();
        [(); 2]
            .map(|()| numbers.next().filter(|number: &f64| number.abs() < 1e12).unwrap_or(default))
    };
    let mut texture = Texture::new(builder.image_file(name, slot)?);
    let mapping = UvMapping { scale: pair("-s", 1.0), offset: pair("-o", 0.0), ..texture.mapping };
    texture.mapping = mapping.flipped(true);
    if after("-clamp").next() == Some("on") {
        texture.sampler.wrap = [Wrap::ClampToEdge; 2];
    }
    Some(texture)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_hold_spaces_after_any_options() {
        for options in ["", "-s 2 2 1 ", "-clamp on ", "-o -0.5 1  -imfchan r -bm 2 "] {
            for name in ["a.png", "old oak.png"] {
                assert_eq!(split_options(&format!("{options}{name}")), (options, name));
            }
        }
    }

    #[test]
    fn one_number_is_a_grey_and_two_are_a_mistake() {
        assert_eq!(with_full_colors(" Kd 0.5\r\nKe 1 0 0").unwrap(), "Kd 0.5 0.5 0.5\nKe 1 0 0\n");
        assert_eq!(with_full_colors("Ks 1 1").unwrap_err(), "`Ks 1 1` is no colour");
    }
}
