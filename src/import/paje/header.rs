//! The `%EventDef` blocks, which say what each numbered kind of line means and in what order its
//! fields come.

use crate::import::fields::Fields;
use crate::run::text::whole_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    DefineType,
    DefineValue,
    CreateContainer,
    DestroyContainer,
    SetState,
    PushState,
    PopState,
    ResetState,
    SetVariable,
    AddVariable,
    SubVariable,
    StartLink,
    EndLink,
    NewEvent,
    /// An extension that carries nothing for a run.
    Other,
}

impl Meaning {
    fn named(name: &str) -> Self {
        match name.strip_prefix("paje").unwrap_or(name) {
            "defineentityvalue" => Self::DefineValue,
            "createcontainer" => Self::CreateContainer,
            "destroycontainer" => Self::DestroyContainer,
            "setstate" => Self::SetState,
            "pushstate" => Self::PushState,
            "popstate" => Self::PopState,
            "resetstate" => Self::ResetState,
            "setvariable" => Self::SetVariable,
            "addvariable" => Self::AddVariable,
            "subvariable" => Self::SubVariable,
            "startlink" => Self::StartLink,
            "endlink" => Self::EndLink,
            "newevent" => Self::NewEvent,
            other if other.starts_with("define") => Self::DefineType,
            _ => Self::Other,
        }
    }

    fn required(self) -> &'static [Field] {
        use Field::{Container, Endpoint, Key, Name, Time, Type, Value};
        match self {
            Self::Other => &[],
            Self::DefineType => &[Name],
            Self::DefineValue => &[Type, Name],
            Self::CreateContainer => &[Time, Type, Container, Name],
            Self::DestroyContainer => &[Time, Name],
            Self::PopState | Self::ResetState => &[Time, Type, Container],
            Self::StartLink | Self::EndLink => &[Time, Type, Endpoint, Key],
            _ => &[Time, Type, Container, Value],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Time,
    Type,
    Container,
    Value,
    Alias,
    Name,
    /// The container at this end of a link.
    Endpoint,
    Key,
    Size,
}

impl Field {
    fn named(name: &str, meaning: Meaning) -> Option<Self> {
        Some(match name {
            "time" => Self::Time,
            "type" | "containertype" | "entitytype" => Self::Type,
            "container" if meaning == Meaning::DestroyContainer => Self::Name,
            "container" => Self::Container,
            "value" => Self::Value,
            "alias" => Self::Alias,
            "name" => Self::Name,
            "startcontainer" | "sourcecontainer" | "endcontainer" | "destcontainer" => Self::Endpoint,
            "key" => Self::Key,
            "size" => Self::Size,
            _ => return None,
        })
    }
}

/// One kind of line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub meaning: Meaning,
    /// How many fields a line needs to hold all that are required.
    pub least_fields: u8,
    columns: [u8; 9],
}

impl Layout {
    const ABSENT: u8 = u8::MAX;

    pub fn has(&self, field: Field) -> bool {
        self.columns[field as usize] != Self::ABSENT
    }

    #[inline(always)]
    pub fn column(&self, field: Field) -> usize {
        self.columns[field as usize].into()
    }

    /// The text of `field` in `line`, which is empty if there is none.
    #[inline(always)]
    pub fn get<'a>(&self, field: Field, line: &Fields<'a>) -> &'a [u8] {
        line.get(self.column(field))
    }
}

#[derive(Clone, Default)]
pub(super) struct Header {
    /// By number. Producers count from 0, so this is short and needs no hashing.
    layouts: Vec<Option<Layout>>,
    /// The definition being read: its number, its layout so far, and how many columns it has.
    open: Option<(u16, Layout, usize)>,
}

impl Header {
    /// The definitions that `head` holds whole. Faults are reported when the lines are applied.
    pub fn at_start_of(head: &[u8]) -> Self {
        let mut header = Self::default();
        let is_first_in_line =
            |&at: &usize| head[..at].iter().rfind(|byte| !b" \t".contains(byte)).is_none_or(|&byte| byte == b'\n');
        for line in memchr::memchr_iter(b'%', head).filter(is_first_in_line).map(|at| &head[at..]) {
            if header.read_line(line).is_err() {
                break;
            }
        }
        header.open = None;
        header
    }

    /// The layout of the lines that start with `number`.
    #[inline(always)]
    pub fn layout(&self, number: &[u8]) -> Option<&Layout> {
        self.layouts.get(usize::try_from(whole_number(number)?).ok()?)?.as_ref()
    }

    /// Takes in the first line of `text`, which starts with `%`.
    pub fn read_line(&mut self, text: &[u8]) -> Result<(), String> {
        let [first, second, third] = words(text);
        match (first.as_str(), &mut self.open) {
            ("eventdef", _) => {
                self.close()?;
                let number = third.parse().map_err(|_| "%EventDef needs a name and a number up to 65535")?;
                let layout = Layout { meaning: Meaning::named(&second), least_fields: 1, columns: [Layout::ABSENT; 9] };
                self.open = Some((number, layout, 1));
            }
            ("endeventdef", _) => self.close()?,
            ("", _) | (_, None) => {}
            (name, Some((_, layout, columns))) => {
                if let Some(field) = Field::named(name, layout.meaning).filter(|_| *columns < Fields::MOST) {
                    layout.columns[field as usize] = *columns as u8;
                }
                *columns += 1;
            }
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), String> {
        let Some((number, mut layout, _)) = self.open.take() else { return Ok(()) };
        for &field in layout.meaning.required() {
            if !layout.has(field) {
                return Err(format!("the definition of event {number} lacks its {field:?} field"));
            }
            layout.least_fields = layout.least_fields.max(layout.columns[field as usize] + 1);
        }
        self.layouts.resize(self.layouts.len().max(usize::from(number) + 1), None);
        if *self.layouts[usize::from(number)].get_or_insert(layout) != layout {
            return Err(format!("event {number} is defined in two ways"));
        }
        Ok(())
    }
}

/// The first words after the `%` of a header line, in lower case.
fn words(text: &[u8]) -> [String; 3] {
    let fields = Fields::of(text.trim_ascii_start().strip_prefix(b"%").unwrap_or_default());
    [0, 1, 2].map(|index| String::from_utf8_lossy(fields.get(index)).to_lowercase())
}

pub(super) fn begins_definition(line: &[u8]) -> bool {
    words(line)[0] == "eventdef"
}
