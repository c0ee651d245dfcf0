//! Gives names to addresses of data and of code.

use addr2line::gimli::{Dwarf, EndianSlice, RunTimeEndian, SectionId};
use foldhash::HashMap;
use object::{Object, ObjectKind, ObjectSection};

use super::Cast;
use super::address_map::AddressMap;
use super::symbols::{Symbols, unreadable_program};
use crate::run::Result;

/// Codes from here on are indexes of sites that the trace names.
pub(super) const WRITTEN_SITE: u64 = 1 << 62;

/// The source lines of a program.
struct Lines<'a> {
    context: addr2line::Context<EndianSlice<'a, RunTimeEndian>>,
    base: u64,
}

impl<'a> Lines<'a> {
    fn of(program: &'a [u8], base: u64) -> Result<Self> {
        let file = object::File::parse(program).map_err(unreadable_program)?;
        let endian = if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let section = |id: SectionId| {
            let data = file.section_by_name(id.name()).map(|section| section.compressed_data()).transpose();
            match data.map_err(unreadable_program)? {
                Some(data) if data.format != object::CompressionFormat::None => {
                    Err(unreadable_program("its debugging information is compressed; build it without -gz"))
                }
                data => Ok(EndianSlice::new(data.map_or(&[], |data| data.data), endian)),
            }
        };
        let context = addr2line::Context::from_dwarf(Dwarf::load(section)?).map_err(unreadable_program)?;
        Ok(Self { context, base: if file.kind() == ObjectKind::Dynamic { base } else { 0 } })
    }

    /// Such as `sum.c:17`. Code that was inlined from a system header counts as the line that called it.
    fn at(&self, code: u64) -> Option<String> {
        let mut frames = self.context.find_frames(code.checked_sub(self.base)?).skip_all_loads().ok()?;
        let places = std::iter::from_fn(|| frames.next().ok()?).filter_map(|frame| {
            let location = frame.location?;
            location.file.zip(location.line)
        });
        let (file, line) = places.min_by_key(|(file, _)| file.starts_with("/usr/") || file.starts_with("/rustc/"))?;
        Some(format!("{}:{line}", file.rsplit('/').next()?))
    }
}

pub(super) struct Names<'a> {
    pub addresses: AddressMap,
    pub sites: Vec<String>,
    lines: Option<Lines<'a>>,
    has_symbols: bool,
    written_sites: &'a [String],
    site_by_name: HashMap<String, u32>,
    site_by_code: HashMap<u64, u32>,
    heap_by_site: HashMap<u32, u32>,
}

impl<'a> Names<'a> {
    pub fn new(symbols: &'a Symbols, cast: &'a Cast) -> Result<Self> {
        let mut addresses = AddressMap::default();
        for symbol in &symbols.list {
            let address = symbol.address.saturating_add(if symbol.is_relative { cast.base } else { 0 });
            let object = addresses.add_object(symbol.name.clone(), address, true);
            addresses.assign(object, address, symbol.size);
        }
        Ok(Self {
            addresses,
            sites: Vec::new(),
            lines: symbols.program.as_deref().map(|program| Lines::of(program, cast.base)).transpose()?,
            has_symbols: !symbols.list.is_empty(),
            written_sites: &cast.sites,
            site_by_name: HashMap::default(),
            site_by_code: HashMap::default(),
            heap_by_site: HashMap::default(),
        })
    }

    fn name_code(&self, code: u64) -> String {
        let written = code.checked_sub(WRITTEN_SITE).and_then(|index| self.written_sites.get(index as usize));
        written.cloned().or_else(|| self.lines.as_ref()?.at(code)).unwrap_or_else(|| {
            match self.addresses.named_at(code) {
                _ if code == 0 => "unknown code".to_owned(),
                Some(function) => {
                    format!("{}+{:#x}", self.addresses.objects[function.object as usize].name, code - function.origin)
                }
                None if self.has_symbols => "library code".to_owned(),
                None => format!("{code:#x}"),
            }
        })
    }

    /// The index of the site that `code` is part of.
    pub fn site(&mut self, code: u64) -> u32 {
        if let Some(&known) = self.site_by_code.get(&code) {
            return known;
        }
        let site = *self.site_by_name.entry(self.name_code(code)).or_insert_with_key(|name| {
            self.sites.push(name.clone());
            self.sites.len() as u32 - 1
        });
        self.site_by_code.insert(code, site);
        site
    }

    /// Notes a heap block. Those from one site are one object.
    pub fn allocate(&mut self, address: u64, size: u64, code: u64) {
        let site = self.site(code);
        let add = || self.addresses.add_object(format!("heap({})", self.sites[site as usize]), address, true);
        let object = *self.heap_by_site.entry(site).or_insert_with(add);
        self.addresses.assign(object, address, size);
    }
}
