//! The manual stays true.

use crate::harness::*;

#[test]
fn the_reference_is_current() {
    let written =
        std::fs::read_to_string(root().join("docs/reference.md")).unwrap().replace("\r\n", "\n");
    assert!(
        written == simkiln::reference(),
        "run: cargo run -- explain --markdown > docs/reference.md"
    );
}

#[test]
fn every_scene_in_the_manual_checks_with_no_warning() {
    let pages = std::fs::read_dir(root().join("docs")).unwrap().flatten().map(|entry| entry.path());
    let (folder, mut scenes) = (Folder::new(), 0);
    for page in pages
        .chain([root().join("README.md")])
        .filter(|page| page.extension().is_some_and(|e| e == "md"))
    {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("```yaml").skip(1).map(|after| after.split("```").next().unwrap()) {
            // A block that starts with a file's name may be the parent of a later one.
            let name = block.trim_start().strip_prefix("# ").and_then(|rest| rest.lines().next());
            name.iter()
                .filter(|name| name.ends_with(".yaml"))
                .for_each(|name| folder.write(name, block));
            folder.write("scene.yaml", block);
            let clip = folder.clip();
            assert_eq!(
                clip.warnings().count(simkiln::Severity::Warning),
                0,
                "{page:?}: {}",
                clip.warnings()
            );
            scenes += 1;
        }
    }
    assert!(scenes >= 6);
}
