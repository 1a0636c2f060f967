//! OBJ and its MTL files.

use super::*;

#[test]
fn an_obj_is_read_in_every_spelling() {
    let text = painted_brick();
    let clean = read_obj(&text, MTL).bytes;
    let (vertices, faces) = text.split_at(text.find("f ").unwrap());
    let others = [
        text.replace("f 1 ", "f \\\n1\\\r\n "),
        text.replace('\n', " # a remark \\\n"),
        text.replace("f 1 ", "f -8 "),
        text.replace("f 1 ", "f 1/1/1 "),
        text.replace("v 0 0 0", "v 0 0 0 1.0\ns off\nvp 1"),
        text.replace("paint", "\"Paint\""),
        text.replace("a.mtl", "\"A.MTL\""),
        text.replace("a.mtl", "C:\\Users\\ann\\My Models\\a.mtl"),
        text.replace("mtllib a.mtl\n", ""),
        text.replace("mtllib a.mtl\n", "") + "mtllib a.mtl",
        format!("usemtl paint\n{faces}{vertices}"),
    ];
    for other in others {
        assert!(read_obj(&other, MTL).bytes == clean, "{other}");
    }
}

#[test]
fn an_mtl_is_read_in_every_spelling_and_its_image_is_placed_as_written() {
    let clean = read_obj(painted_brick(), MTL);
    let texture = &clean.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
    let transform = json!({"offset": [0.5, -1.0], "rotation": 0.0, "scale": [4.0, 2.0]});
    assert_eq!(texture["extensions"]["KHR_texture_transform"], transform);
    assert_eq!(clean.images(), [RED]);
    for (from, to) in [
        ("map_Kd", "map_kd"),
        ("Ns", "NS"),
        ("Kd 1 1 1", "Kd 1\nKa 0.2\nTf 1 1 1\nillum 4\naniso 0.0\nmap_Ke"),
        ("\n", " # a remark\n"),
        (" maps", " \\\n maps"),
        ("-o 0.5 0 0 maps/red.png", "maps/red.png -o 0.5 0 0 -mm 0 1"),
        ("maps/red.png", "\"maps/red.png\""),
        ("maps/red.png", ".\\Maps\\\\RED.PNG"),
        ("maps/red.png", "C:\\Users\\ann\\My Models\\maps\\red.png"),
        ("maps/red.png", "/home/ann/no such folder/maps/red.png"),
        ("maps/red.png", "file:///D:/maps/red.png"),
    ] {
        assert!(read_obj(painted_brick(), MTL.replace(from, to)).bytes == clean.bytes, "{to}");
    }
    assert_eq!(read_obj(painted_brick(), "newmtl paint\nmap_Kd C:\\a\\blue.png").images(), [BLUE]);
}

#[test]
fn materials_keep_apart_in_any_encoding_and_library() {
    for [first, second] in
        [["é", "è"], ["Material #25", "Material #26"], ["a #f00", "a #a00"], ["oak", "Oak"]]
    {
        let obj = format!(
            "mtllib old oak.mtl b.mtl\n{TRIANGLE}usemtl {first}\nf 1 2 3\nusemtl {second}\nf 3 2 1\n"
        );
        let baked = read(&[
            ("a.obj", &latin1(&obj)),
            ("old oak.mtl", &latin1(&format!("newmtl {first}\nmap_Kd grün.png"))),
            ("b.mtl", format!("newmtl {second}\nmap_Kd blue.png").as_bytes()),
            ("grün.png", &png(&[RED])),
        ]);
        assert_eq!(baked.images(), [RED, BLUE], "{first}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_image_is_found_under_a_name_that_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let shift_jis = b"\x96\xd8.png";
    let mtl = [b"newmtl paint\nmap_Kd ", &shift_jis[..]].concat();
    let folder = folder_of(&[("a.obj", painted_brick().as_bytes()), ("a.mtl", &mtl)], "");
    std::fs::write(folder.path("").join(std::ffi::OsStr::from_bytes(shift_jis)), png(&[RED]))
        .unwrap();
    assert_eq!(Baked::of(&folder).images(), [RED]);
}

#[test]
fn faces_keep_their_uvs_and_normals_beside_faces_that_have_none() {
    let lists = "v 0 0 1\nvt 0.25 0.5\nvt 0.75\nvn 0 3 4\nvn nan nan nan\n";
    let baked = read_one("a.obj", format!("{TRIANGLE}{lists}f 1/1/1 2/2/1 3/1/2\nf 1 3 4\n"));
    let corners = &baked.corners()[0];
    assert_eq!([0, 1, 3].map(|at| corners[at].uv), [[0.25, 0.5], [0.75, 1.0], [0.0, 1.0]]);
    let normals = [0, 2, 3].map(|at| corners[at].normal.unwrap());
    assert_eq!(normals, [[0.0, 0.6, 0.8], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
}

#[test]
fn a_smoothing_group_is_shaded_smooth() {
    let cube = Shape::cuboid([-1.0; 3], [2.0; 3]).obj();
    for corner in &read_one("a.obj", format!("s 1\n{cube}")).corners()[0] {
        let outward = corner.position.map(|part| f64::from(part) / 3f64.sqrt());
        assert_near(corner.normal.unwrap().map(f64::from).into(), outward, 1e-6);
    }
    assert_eq!(read_one("a.obj", format!("s off\n{cube}")).corners()[0][0].normal, None);
}

#[test]
fn an_mtl_gives_its_normal_roughness_metalness_and_specular() {
    let maps = "newmtl paint\nKs 0.25 0.125 0\nmap_Bump -bm 0.5 blue.png\nmap_Pr r.png\nmap_Pm -imfchan g r.png";
    let baked = read(&[
        ("a.obj", painted_brick().as_bytes()),
        ("a.mtl", maps.as_bytes()),
        ("r.png", &png(&[[40, 90, 0, 255]])),
    ]);
    let normals = baked.file.materials().next().unwrap().normal_texture().unwrap();
    assert_eq!((normals.scale(), pixels_of(&baked.file, &normals.texture())), (0.5, BLUE.into()));
    let pbr = baked.pbr();
    assert_eq!([pbr.roughness_factor(), pbr.metallic_factor()], [1.0; 2]);
    let packed = pixels_of(&baked.file, &pbr.metallic_roughness_texture().unwrap().texture());
    assert_eq!(packed[1..3], [40, 90]);
    let specular = json!({"specularFactor": 0.5, "specularColorFactor": [1.0, 0.5, 0.0]});
    assert_eq!(baked.json["materials"][0]["extensions"]["KHR_materials_specular"], specular);
}

#[test]
fn what_is_left_out_of_an_obj_is_named() {
    let grey = png(&[[9, 9, 9, 255], [200, 200, 200, 255]]);
    for (more_obj, more_mtl, words) in [
        ("usemtl zz\nf 1 2 3", "", "the material `zz` of line 24 is left out"),
        (
            "mtllib gone.mtl\nusemtl zz\nf 1 2 3",
            "",
            "`gone.mtl` are left out: there is no such file",
        ),
        ("l 1 2\np 1", "", "its lines and points"),
        ("cstype bezier\nsurf 0 1 0 1 1 2 3 4\nend", "", "free-form"),
        ("call b.obj\ncall c.obj", "", "`call` of line 24"),
        ("#MRGB ffff0000", "", "`#MRGB`"),
        ("", "Ks 1 1", "line 5 of `a.mtl` is left out: `Ks` needs one number or three"),
        ("", "d 0,5", "line 5 of `a.mtl` is left out: `0,5` is not a number"),
        ("", "disp grey.png", "the `disp` of its materials"),
        ("", "bump grey.png", "its height map `grey.png`"),
        ("", "map_Ke -mm 0.5 2 grey.png", "the option `-mm`"),
        ("", "map_d grey.png", "share the `-s` and `-o`"),
        ("", "map_Ke a.obj", "its image `a.obj` is left out: it is no PNG"),
    ] {
        let (obj, mtl) = (painted_brick() + more_obj, format!("{MTL}{more_mtl}"));
        let files = [("a.obj", obj.as_bytes()), ("a.mtl", mtl.as_bytes()), ("grey.png", &grey)];
        assert_eq!(assert_warns(&files, words).images()[0][..3], RED[..3]);
    }
}
