//! Tells comments, strings, numbers and keywords apart in the languages that parallel programs are written in.

use crate::views::palette::{self, Colour};

/// How a language marks what is not code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    C,
    /// In the fixed form, a letter in the first column begins a comment.
    Fortran {
        is_fixed: bool,
    },
    Python,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    Keyword,
    Literal,
    Comment,
    /// `#pragma`, `!$OMP`, `!DVM$` and the like, which say what is parallel.
    Directive,
    Call,
}

const C_WORDS: &str = "__device__ __global__ as auto bool break case catch char class const constexpr continue default delete \
    do double else enum extern false float fn for goto if impl in inline int let long loop match mut namespace new nullptr \
    private pub public return self short size_t sizeof static struct switch template this throw true try typedef typename \
    union unsigned use using virtual void while";
const FORTRAN_WORDS: &str = "allocatable allocate call case character common complex contains continue cycle deallocate \
    dimension do double else elseif end enddo endif exit function goto if implicit integer intent interface logical module \
    none parameter precision print program read real return select stop subroutine then type use while write";
const PYTHON_WORDS: &str = "False None True and as assert async await begin break class continue def del elif else end except \
    finally for from function global if import in is lambda not or pass raise return self try while with yield";

impl Kind {
    pub fn colour(self) -> Colour {
        match self {
            Self::Plain => palette::TEXT.towards(palette::QUIET_TEXT, 0.25),
            Self::Keyword => palette::CATEGORIES[3].towards(palette::TEXT, 0.25),
            Self::Literal => palette::BEST,
            Self::Comment => palette::QUIET_TEXT.towards(palette::BACKGROUND, 0.15),
            Self::Directive => palette::HEALTHY.towards(palette::TEXT, 0.25),
            Self::Call => palette::POINT.towards(palette::TEXT, 0.25),
        }
    }
}

impl Language {
    /// That of a file with this extension. Any other file is no source code, and is never read.
    pub fn of(extension: &str) -> Option<Self> {
        Some(match extension.to_lowercase().as_str() {
            "c" | "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "tpp" | "tcc" | "inl" | "cu" | "cuh"
            | "hip" | "cl" | "cdv" | "upc" | "chpl" | "rs" | "go" | "java" | "js" => Self::C,
            "f" | "for" | "ftn" | "f77" | "fdv" => Self::Fortran { is_fixed: true },
            "f90" | "f95" | "f03" | "f08" | "fpp" | "cuf" => Self::Fortran { is_fixed: false },
            "py" | "pyx" | "jl" => Self::Python,
            _ => return None,
        })
    }

    fn word(self, word: &str, is_called: bool) -> Kind {
        let is_keyword = match self {
            Self::C => C_WORDS.split(' ').any(|known| known == word),
            Self::Fortran { .. } => FORTRAN_WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(word)),
            Self::Python => PYTHON_WORDS.split(' ').any(|known| known == word),
        };
        match () {
            () if is_keyword => Kind::Keyword,
            () if word.starts_with(|first: char| first.is_ascii_digit()) => Kind::Literal,
            // Fortran writes an element of an array as a call.
            () if is_called && !matches!(self, Self::Fortran { .. }) => Kind::Call,
            () => Kind::Plain,
        }
    }

    /// The kind and the length of the token that `rest` begins with. `open` is what must close a comment or string
    /// that runs over several lines.
    fn token(self, rest: &str, is_first_column: bool, open: &mut Option<&'static str>) -> (Kind, usize) {
        let pairs: &[_] = match self {
            Self::C => &[("/*", "*/")],
            Self::Python => &[("\"\"\"", "\"\"\""), ("'''", "'''")],
            Self::Fortran { .. } => &[],
        };
        let begun = pairs.iter().find(|pair| rest.starts_with(pair.0)).map(|pair| (pair.0.len(), pair.1));
        if let Some((skipped, close)) = open.map(|close| (0, close)).or(begun) {
            let end = rest[skipped..].find(close).map(|at| skipped + at + close.len());
            *open = end.is_none().then_some(close);
            return (Kind::Comment, end.unwrap_or(rest.len()));
        }
        let first = rest.chars().next().unwrap_or(' ');
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let is_remark = |is_fixed| first == '!' || is_fixed && is_first_column && "cC*".contains(first);
        match (self, first) {
            (Self::Fortran { is_fixed }, _) if is_remark(is_fixed) => (
                if rest.chars().take(5).any(|letter| letter == '$') { Kind::Directive } else { Kind::Comment },
                rest.len(),
            ),
            (Self::C, '/') if rest.starts_with("//") => (Kind::Comment, rest.len()),
            (Self::Python, '#') => (Kind::Comment, rest.len()),
            (_, '#') => (Kind::Directive, rest.len()),
            (_, '"' | '\'') => {
                let close = rest[1..].match_indices(first).find(|(at, _)| !rest[..=*at].ends_with('\\'));
                close.map_or((Kind::Plain, 1), |(at, _)| (Kind::Literal, at + 2))
            }
            _ if is_word(first) => {
                let (word, after) = rest.split_at(rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()));
                (self.word(word, after.trim_start().starts_with('(')), word.len())
            }
            _ => (Kind::Plain, first.len_utf8()),
        }
    }

    /// `line` in runs of one kind.
    pub fn split(self, line: &str, open: &mut Option<&'static str>) -> Vec<(Kind, String)> {
        let (mut rest, mut runs) = (line, Vec::<(Kind, String)>::new());
        while !rest.is_empty() {
            let (kind, length) = self.token(rest, rest.len() == line.len(), open);
            let token;
            (token, rest) = rest.split_at(length);
            match runs.last_mut().filter(|last| last.0 == kind) {
                Some(last) => last.1 += token,
                None => runs.push((kind, token.to_owned())),
            }
        }
        runs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(extension: &str, text: &str) -> Vec<String> {
        let (language, mut open) = (Language::of(extension).unwrap(), None);
        let runs = text.lines().flat_map(|line| language.split(line, &mut open));
        runs.filter(|run| run.0 != Kind::Plain).map(|(kind, text)| format!("{kind:?} {text}")).collect()
    }

    #[test]
    fn each_language_has_its_comments_and_directives() {
        assert_eq!(
            marked("cu", "for (größe(\"a\\\"//\"); /* one\nfor */ 2) // x\n #pragma omp"),
            [
                "Keyword for",
                "Call größe",
                "Literal \"a\\\"//\"",
                "Comment /* one",
                "Comment for */",
                "Literal 2",
                "Comment // x",
                "Directive #pragma omp"
            ]
        );
        assert_eq!(
            marked("F", "Call me\n      Call f(x) ! y\nC$OMP DO"),
            ["Comment Call me", "Keyword Call", "Comment ! y", "Directive C$OMP DO"]
        );
        assert_eq!(marked("f90", "call f"), ["Keyword call"]);
        assert_eq!(marked("py", "'''a\nif''' if # b"), ["Comment '''a", "Comment if'''", "Keyword if", "Comment # b"]);
    }
}
