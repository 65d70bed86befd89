//! Keeps users' text from being read as markup or a terminal command. HTML is escaped by its template.

/// One line, without control characters.
pub(crate) fn terminal_text(text: &str) -> String {
    text.replace(char::is_control, " ").replace(sets_direction, "")
}

/// Such a character in a name would turn the text after it round.
pub(crate) fn sets_direction(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Undoes what `{:?}` does to the quotes and combining marks of a name. Control characters stay escaped.
pub fn as_typed(mut text: &str) -> String {
    let mut typed = String::new();
    while let Some((before, escape)) = text.split_once('\\') {
        let coded = escape.strip_prefix("u{").and_then(|rest| rest.split_once('}'));
        let coded = coded.and_then(|(code, rest)| Some((char::from_u32(u32::from_str_radix(code, 16).ok()?)?, rest)));
        let quoted = ['"', '\\'].into_iter().find_map(|sign| Some((sign, escape.strip_prefix(sign)?)));
        let (character, rest) =
            coded.filter(|it| !it.0.is_control() && !sets_direction(it.0)).or(quoted).unwrap_or(('\\', escape));
        typed.push_str(before);
        typed.push(character);
        text = rest;
    }
    typed + text
}

/// A sentence in parts, each with whether it is written from right to left. HTML isolates those, so that the figures
/// beside a name keep their place.
pub(crate) fn by_direction(mut text: &str) -> Vec<(&str, bool)> {
    let is_leftward =
        |it: char| matches!(it, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    let mut parts = Vec::new();
    while let Some(start) = text.find(is_leftward) {
        let (before, rest) = text.split_at(start);
        let end =
            rest.find(|it: char| !is_leftward(it) && !matches!(it, ' ' | '_' | '-' | '\u{200c}')).unwrap_or(rest.len());
        let name = rest[..end].trim_end_matches(|it| !is_leftward(it));
        parts.extend([(before, false), (name, true)]);
        text = &rest[name.len()..];
    }
    parts.push((text, false));
    parts
}

pub(crate) fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in terminal_text(text).chars() {
        if r"\`*_[]<>|#&~!$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

pub(crate) fn latex(text: &str) -> String {
    let mut escaped = String::new();
    for character in terminal_text(text).chars() {
        match character {
            '\\' => escaped.push_str(r"\textbackslash{}"),
            '^' => escaped.push_str(r"\textasciicircum{}"),
            '~' => escaped.push_str(r"\textasciitilde{}"),
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            // These would be options of the line break before them, or part of a ligature.
            '[' | ']' | '*' | '<' | '>' | '`' => escaped.extend(['{', character, '}']),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(markdown("a|b\n<i>*c*</i> [d](e)"), r"a\|b \<i\>\*c\*\</i\> \[d\](e)");
        assert_eq!(latex("[x] \\input{y} 5% & $^"), r"{[}x{]} \textbackslash{}input\{y\} 5\% \& \$\textasciicircum{}");
        assert_eq!(terminal_text("\u{1b}[2Ja\rb"), " [2Ja b");
    }

    #[test]
    fn a_name_is_shown_as_typed_and_turns_no_other_text_round() {
        let name = r#"उम्र "a" \u{94d}"#;
        assert_eq!(as_typed(&format!("column {name:?}")), format!("column \"{name}\""));
        assert_eq!(as_typed(&format!("{:?}", "a\u{1b}\u{202e}")), r#""a\u{1b}\u{202e}""#);
        assert_eq!(terminal_text("a\u{202e} is 716% higher"), "a is 716% higher");
        let page = crate::Page {
            title: "\u{202e}".into(),
            lead: vec!["for בית חולים 716%".to_owned().into()],
            sections: vec![],
        };
        assert!(page.html().contains("for <bdi>בית חולים</bdi> 716%") && !page.html().contains('\u{202e}'));
    }
}
