//! STL, as text and binary.

use super::*;

#[test]
fn an_stl_needs_no_name_or_normals() {
    let text = brick().text_stl();
    let clean = read_one("a.stl", &text).bytes;
    for (from, to) in [
        (" part", ""),
        (" part", " Würfel mit facet"),
        ("normal 0 0 0", "normal nan -nan(ind) -1.#IND00"),
        (" normal 0 0 0", ""),
        ("endsolid", "end solid"),
        ("\nvertex", " vertex"),
        (" 1", " +1.0E+000"),
    ] {
        assert!(read_one("a.stl", latin1(&text.replace(from, to))).bytes == clean, "{to}");
    }
    let mut binary = brick().binary_stl();
    assert!(read_one("a.stl", [&binary[..], b"\r\n"].concat()).bytes == clean);
    binary[80] = 0;
    assert!(read_one("a.stl", binary).bytes == clean);
}

#[test]
fn every_solid_of_an_stl_counts() {
    for count in 1..4 {
        let solid = |at| Shape::cuboid([2.0 * at as f32, 0.0, 0.0], [1.0; 3]).text_stl();
        assert_within(mass("a.stl", (0..count).map(solid).collect::<String>()), count.into(), 1e-6);
    }
}

#[test]
fn a_binary_stl_has_its_colours_in_either_convention() {
    let colored = |header: &[u8], [first, rest]: [u16; 2]| {
        let mut bytes = brick().binary_stl();
        bytes[..header.len()].copy_from_slice(header);
        for (at, facet) in bytes[84..].chunks_mut(50).enumerate() {
            facet[48..].copy_from_slice(&if at == 0 { first } else { rest }.to_le_bytes());
        }
        read_one("a.stl", bytes)
    };
    let blue_part = b"COLOR=\0\0\xff\xff";
    for baked in [colored(b"", [0xfc00, 0x801f]), colored(blue_part, [0x001f, 0x8000])] {
        let colors = [0, 3].map(|at| baked.corners()[0][at].color);
        assert_eq!(colors, [Some([1.0, 0.0, 0.0]), Some([0.0, 0.0, 1.0])]);
    }
    assert_eq!(colored(blue_part, [0; 2]).pbr().base_color_factor(), [0.0, 0.0, 1.0, 1.0]);
    assert!(colored(b"", [0x2020; 2]).bytes == colored(b"", [0; 2]).bytes);
}
