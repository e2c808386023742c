//! Kernel names and source references, made short enough to read.

/// The C++ name behind a mangled one; any other name as it is.
pub fn demangled(name: &str) -> String {
    let symbol = name
        .starts_with("_Z")
        .then(|| cpp_demangle::Symbol::new(name.trim_end_matches(".kd")).ok());
    symbol
        .flatten()
        .and_then(|symbol| symbol.demangle().ok())
        .unwrap_or_else(|| name.to_owned())
}

/// A kernel's own name, without return type, scope, template arguments and parameters.
pub fn short(name: &str) -> String {
    let full = demangled(name);
    let signature = full
        .trim_end_matches(" [clone .kd]")
        .trim_end_matches(" (.kd)")
        .trim_end_matches(".kd");
    if !signature.ends_with(')') {
        return full;
    }
    let mut round = 0_i32;
    let mut angle = 0_i32;
    let mut is_outermost = |letter: &char| {
        let before = (round, angle);
        // Within round brackets, `<` and `>` may be comparisons.
        match letter {
            '(' => round += 1,
            ')' => round -= 1,
            '<' if round == 0 => angle += 1,
            '>' if round == 0 => angle -= 1,
            _ => {}
        }
        before == (0, 0) && (round, angle) == (0, 0)
    };
    let bare: String = signature
        .chars()
        .filter(|letter| is_outermost(letter))
        .collect();
    bare.rsplit([' ', ':'])
        .find(|part| !part.is_empty())
        .map_or(full.clone(), str::to_owned)
}

/// `file:line` of the innermost frame of a source reference.
pub fn short_source(reference: &str) -> &str {
    let innermost = innermost_source(reference);
    innermost.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// The first `path:line` of a reference to inlined code.
pub fn innermost_source(reference: &str) -> &str {
    reference.split(" -> ").next().unwrap_or_default()
}

/// A key that sorts source references by their innermost file, and then by the number of the line.
pub fn source_order(reference: &str) -> (&str, Option<u32>) {
    let innermost = innermost_source(reference);
    match innermost.rsplit_once(':') {
        Some((path, line)) => (path, line.parse().ok()),
        None => (innermost, None),
    }
}

/// As many of the last parts of a path as fit a table's cell.
pub fn last_parts(path: &str) -> String {
    const LONGEST_BYTES: usize = 56;
    if path.len() <= LONGEST_BYTES {
        return path.to_owned();
    }
    let mut slashes = path.match_indices('/').map(|(at, _)| at);
    let cut = slashes
        .clone()
        .find(|at| path.len() - at <= LONGEST_BYTES)
        .or(slashes.next_back());
    cut.map_or(path.to_owned(), |at| format!("…{}", &path[at..]))
}

/// At most `characters`, and an ellipsis if there were more.
pub fn clipped(text: &str, characters: usize) -> String {
    text.char_indices()
        .nth(characters)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// What the profilers' spellings of one kernel have in common.
pub fn canonical(name: &str) -> String {
    demangled(name)
        .trim_end_matches(" [clone .kd]")
        .trim_end_matches(" (.kd)")
        .trim_end_matches(".kd")
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_lines_sort_by_their_number() {
        assert!(source_order("a.cpp:20") < source_order("a.cpp:100 -> a.cpp:3"));
    }

    #[test]
    fn names_lose_all_but_their_own_part() {
        assert_eq!(demangled("_Z9fill_zeroPfi"), "fill_zero(float*, int)");
        assert_eq!(short("_ZN2ns5inner4scanILi4EEEvPf"), "scan");
        assert_eq!(
            short("void (anonymous namespace)::copy<a::b<c>>(int (*)(int))"),
            "copy"
        );
        assert_eq!(short("3 / 0x1700"), "3 / 0x1700");
        assert_eq!(short("f"), "f");
        assert_eq!(
            short("enable_if<((8)>(0)), void>::type a::norm<8>(int) [clone .kd]"),
            "norm"
        );
        assert_eq!(
            short_source("/a/inner.h:3 -> /b/kernel.cpp:40"),
            "inner.h:3"
        );
    }
}
