//! Opening a stage, and what composition had to leave out of it.

use openusd::pcp;
use openusd::sdf::Path;
use openusd::usd::{PrimPredicate, Stage};
use sha2::Digest as _;

use super::resolver::Resolver;
use crate::asset::{SceneBuilder, opened};

pub(super) struct Composed {
    pub stage: Stage,
    /// Of its prims, depth first.
    pub paths: Vec<Path>,
    /// The arcs that lead nowhere, as messages. USD opens a stage without them.
    pub broken_arcs: Vec<String>,
}

pub(super) fn compose(builder: &mut SceneBuilder) -> Result<Composed, String> {
    let (root, resolver) = (builder.scene.path.clone(), Resolver::new(builder.files.clone()));
    let findings = resolver.findings.clone();
    let mut paths = Vec::new();
    let opened =
        Stage::builder().resolver(resolver).open(&root.to_string_lossy()).and_then(|stage| {
            stage.traverse(PrimPredicate::DEFAULT_PROXIES, |path| paths.push(path.clone()))?;
            Ok(stage)
        });
    // The folder that it lies in is no part of a mistake.
    let root = root.canonicalize().unwrap_or(root);
    let folder = format!("{}/", root.parent().unwrap_or(&root).display());
    let shown = |text: &str| text.replace(&folder, "");
    let findings = findings.take();
    if let Some((layer, why)) = findings.refusal {
        let is_root = root.as_os_str() == layer.as_str();
        return Err(if is_root { why } else { format!("in `{}`, {why}", shown(&layer)) });
    }
    let stage = opened.map_err(|error| shown(&error.root_cause().to_string()))?;
    let broken_arcs = stage.composition_errors().into_iter().map(|error| {
        describe(&error).map(|text| shown(&text)).ok_or_else(|| shown(&error.to_string()))
    });
    let mut broken_arcs: Vec<String> = broken_arcs.collect::<Result<_, _>>()?;
    broken_arcs.extend(paths.iter().flat_map(|path| references_to_nothing(&stage, path)));
    findings.omissions.into_iter().for_each(|what| builder.omit(what));
    let mut layers = stage.layer_identifiers();
    layers.sort_unstable();
    layers
        .iter()
        .filter_map(|layer| opened::read(layer.as_ref()).ok())
        .for_each(|bytes| builder.hash.update(bytes));
    Ok(Composed { stage, paths, broken_arcs })
}

/// The library reports a payload whose prim does not exist, but not such a reference.
fn references_to_nothing(stage: &Stage, prim: &Path) -> Vec<String> {
    fn has_specs(graph: &pcp::PrimIndex, node: &pcp::Node) -> bool {
        node.has_specs() || node.children().iter().any(|&child| has_specs(graph, graph.node(child)))
    }
    let Ok(graph) = stage.prim_index(prim.clone()).graph() else { return Vec::new() };
    // An ancestor's reference reaches this prim too, and need say nothing of it.
    let is_written_here = |node: &pcp::Node| {
        let depth = node.parent().map(|parent| graph.node(parent).path().prim_element_count());
        depth == Some(node.namespace_depth().into())
    };
    let references = graph.all_nodes().filter(|node| node.arc() == pcp::ArcType::Reference);
    let empty = references.filter(|node| is_written_here(node) && !has_specs(&graph, node));
    let message = |node: &pcp::Node| {
        format!("the reference of `{prim}` is left out: there is no prim `{}`", node.path())
    };
    empty.map(message).collect()
}

/// `None` for a layer that is there and cannot be read, which refuses the stage.
fn describe(error: &pcp::Error) -> Option<String> {
    let why = |file: &str| match file.contains(":/") {
        true => "it is a URL or a path of another machine",
        false => "there is no such file",
    };
    Some(match error {
        pcp::Error::MalformedLayer { .. } | pcp::Error::MalformedSublayer { .. } => return None,
        pcp::Error::UnresolvedLayer { asset_path, arc, site_path, .. } => {
            let arc = format!("{arc:?}").to_lowercase();
            format!("the {arc} `{asset_path}` of `{site_path}` is left out: {}", why(asset_path))
        }
        pcp::Error::UnresolvedSublayer { asset_path, .. } => {
            format!("the sublayer `{asset_path}` is left out: {}", why(asset_path))
        }
        other => format!("a composition arc is left out: {other}"),
    })
}
