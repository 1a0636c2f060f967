//! Turns the parsers' errors into messages that name the usual causes.

use crate::diag::{Diagnostic, FileId, Span};

pub(super) fn explain(text: &str, file: FileId, error: &serde_yaml::Error) -> Diagnostic {
    let at = |offset: usize| Span::Offset(file, offset as u32);
    let message = error.to_string();
    if message.contains("more than one document") {
        let second = text.rfind("\n---").map_or(0, |offset| offset + 1);
        return Diagnostic::error(at(second), "the file holds more than one YAML document")
            .hint("keep one scene in a file, and share entries with `parent_config`");
    }
    if let Some(fence) = text.find("```").filter(|&at| at == 0 || text[..at].ends_with('\n')) {
        return Diagnostic::error(at(fence), "a Markdown code fence was copied with the scene")
            .hint("remove the lines that start with ```");
    }
    if let Some(colon) = text.find(":\u{a0}") {
        return Diagnostic::error(at(colon + 1), "a no-break space follows this colon")
            .hint("replace it with a plain space; text copied from a web page often has them");
    }
    let offset = text.floor_char_boundary(error.location().map_or(0, |place| place.index()));
    // An error at the very end would point at an empty line.
    let offset = offset.min(text.trim_end().len());
    if message.contains("recursion limit") {
        return too_deep(at(offset));
    }
    if message.contains("repetition limit") {
        let text = "aliases repeat this file's values more than 100 times over, which is the limit";
        return Diagnostic::error(at(offset), text)
            .hint("use `count` in place of chains of aliases");
    }
    let line_start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
    let line = text[line_start..].lines().next().unwrap_or("");
    let indent = &line[..line.len() - line.trim_start().len()];
    if let Some((column, c)) = indent.char_indices().find(|&(_, c)| c != ' ') {
        let what = if c == '\t' { "a tab" } else { "a no-break space" };
        return Diagnostic::error(
            at(line_start + column),
            format!("{what} is used for indentation"),
        )
        .hint("YAML is indented with plain spaces only");
    }
    if text[..offset].ends_with('$') && text[offset..].starts_with('[') {
        return Diagnostic::error(at(offset - 1), "a macro inside `[ ]` or `{ }` needs quotes")
            .hint(r#"write ["$[/size]", 0, 0], or give each item a line that starts with `- `"#);
    }
    let problem = message.split(" at line ").next().unwrap_or(&message);
    let mut diagnostic =
        Diagnostic::error(at(offset), format!("this is not valid YAML: {problem}"));
    if let Some(start) = context_start(text, &message).filter(|&start| start < line_start) {
        diagnostic = diagnostic.related(at(start), "in what starts here");
    }
    diagnostic.hint(general_hint(&message))
}

pub(super) fn explain_json(text: &str, file: FileId, error: &serde_json::Error) -> Diagnostic {
    let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let at = Span::Offset(file, offset.min(text.trim_end().len()) as u32);
    let message = error.to_string();
    if message.contains("recursion limit") {
        return too_deep(at);
    }
    let problem = message.split(" at line ").next().unwrap_or(&message);
    Diagnostic::error(at, format!("this is not valid JSON: {problem}"))
        .hint("check the commas, quotes and brackets here; if it is YAML, end its name in `.yaml`")
}

pub(super) fn too_deep(at: Span) -> Diagnostic {
    Diagnostic::error(at, "this nests more than 128 deep, which is the limit")
        .hint("close the brackets that are open, or move a part to an entry of its own")
}

fn general_hint(message: &str) -> &'static str {
    const HINTS: [(&str, &str); 7] = [
        ("flow sequence", "close each `[` with `]` and put commas between the items"),
        ("flow mapping", "close each `{` with `}` and put commas between the keys"),
        ("quoted scalar", "close the quotes; inside double quotes write `\\\\` for a backslash"),
        (
            "unknown anchor",
            "define `&name` above its first use, or quote text that starts with `*`",
        ),
        ("the tag", "remove the tag, or quote text that starts with `!`"),
        ("control characters", "a scene is a plain text file; this may be some other kind"),
        ("mapping values", "line up keys that belong together, and quote text that holds `: `"),
    ];
    let known = HINTS.iter().find(|(sign, _)| message.contains(sign));
    known.map_or("check the indentation here, and that each key ends in `: `", |(_, hint)| hint)
}

/// The second position in "... at line 3 column 1, while parsing ... at line 2 column 7".
fn context_start(text: &str, message: &str) -> Option<usize> {
    let (_, context) = message.split_once(", while ")?;
    let (line, column) = context.split_once(" at line ")?.1.split_once(" column ")?;
    let (line, column) = (line.parse::<usize>().ok()?, column.parse::<usize>().ok()?);
    let start: usize = text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
    Some(start + text[start..].char_indices().nth(column.checked_sub(1)?)?.0)
}
