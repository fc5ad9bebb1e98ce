//! Paints boxes and icons into a PNG.
//!
//! An image is part of an item, so its pixels must be the same on every machine. Only integers
//! and the four exactly rounded operations on floats are used, and no font.

use crate::{Error, Result};

pub type Colour = [u8; 3];
type Point = [f64; 2];

/// Samples along each side of a pixel, which smooth an icon's edges.
const SAMPLES: usize = 4;
const CURVE_PIECES: u32 = 12;
/// An icon is this many units square, and its strokes may reach `OVERHANG` units beyond that.
const ICON_UNITS: usize = 24;
const OVERHANG: usize = 4;
const MAX_ICON_SIZE: usize = 256;
const MAX_PIXELS: usize = 100_000_000;

/// Reads `#rrggbb`.
pub fn colour(text: &str) -> Result<Colour> {
    let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6);
    match digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(u32::to_be_bytes) {
        Some([_, red, green, blue]) => Ok([red, green, blue]),
        None => Err(Error::Invalid(format!("a colour is written #rrggbb, not {text:?}"))),
    }
}

/// A path in SVG's absolute commands M, L, Q, C and Z. Its strokes have round ends.
pub struct Layer<'a> {
    pub path: &'a str,
    pub fill: Option<Colour>,
    pub stroke: Option<Colour>,
    pub width: f64,
}

/// An icon at one size, rasterised once and painted many times.
pub struct Sprite {
    pixels: Vec<SpritePixel>,
}

/// A pixel that an icon covers, with the number of covered samples and their colours' sum.
struct SpritePixel {
    x: isize,
    y: isize,
    covered: u16,
    sum: [u16; 3],
}

impl Sprite {
    pub fn new(layers: &[Layer<'_>], size: usize) -> Result<Self> {
        if size > MAX_ICON_SIZE {
            return Err(Error::Invalid(format!("an icon is up to {MAX_ICON_SIZE} pixels wide")));
        }
        let margin = (size * OVERHANG).div_ceil(ICON_UNITS);
        let side = size + 2 * margin;
        let mut samples = Samples::new(side * SAMPLES);
        let scale = (size * SAMPLES) as f64 / ICON_UNITS as f64;
        for layer in layers {
            let mut outlines = outlines(layer.path)?;
            for coordinate in outlines.iter_mut().flatten().flatten() {
                // Sample n lies at n + 0.5.
                *coordinate = *coordinate * scale + (margin * SAMPLES) as f64 - 0.5;
            }
            if let Some(colour) = layer.fill {
                samples.fill(&outlines, colour);
            }
            if let Some(colour) = layer.stroke {
                for ends in outlines.iter().flat_map(|outline| outline.windows(2)) {
                    samples.stroke(ends[0], ends[1], layer.width * scale / 2.0, colour);
                }
            }
        }
        let places = (0..side).flat_map(|y| (0..side).map(move |x| (x, y)));
        let pixels = places.map(|(x, y)| samples.pixel(x, y, margin)).filter(|it| it.covered > 0);
        Ok(Self { pixels: pixels.collect() })
    }
}

/// A square of samples, each of which holds the last colour that covered it.
struct Samples {
    side: usize,
    colours: Vec<Option<Colour>>,
}

impl Samples {
    fn new(side: usize) -> Self {
        Self { side, colours: vec![None; side * side] }
    }

    /// The samples from `low` up to `high` along one side.
    fn between(&self, low: f64, high: f64) -> std::ops::Range<usize> {
        (low.ceil() as usize).min(self.side)..(high.ceil() as usize).min(self.side)
    }

    /// By the non-zero winding rule, as SVG fills.
    fn fill(&mut self, outlines: &[Vec<Point>], colour: Colour) {
        for row in 0..self.side {
            let y = row as f64;
            let edges = outlines.iter().flat_map(|it| it.iter().zip(it.iter().cycle().skip(1)));
            let mut crossings: Vec<(f64, i32)> = edges
                .filter(|(a, b)| (a[1] <= y) != (b[1] <= y))
                .map(|(a, b)| {
                    let x = a[0] + (y - a[1]) * (b[0] - a[0]) / (b[1] - a[1]);
                    (x, if a[1] < b[1] { 1 } else { -1 })
                })
                .collect();
            crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut winding = 0;
            for pair in crossings.windows(2) {
                winding += pair[0].1;
                if winding != 0 {
                    for col in self.between(pair[0].0, pair[1].0) {
                        self.colours[row * self.side + col] = Some(colour);
                    }
                }
            }
        }
    }

    /// Covers what lies within `reach` of a straight line.
    fn stroke(&mut self, [x, y]: Point, [to_x, to_y]: Point, reach: f64, colour: Colour) {
        let (dx, dy) = (to_x - x, to_y - y);
        let squared_length = (dx * dx + dy * dy).max(f64::MIN_POSITIVE);
        for row in self.between(y.min(to_y) - reach, y.max(to_y) + reach) {
            for col in self.between(x.min(to_x) - reach, x.max(to_x) + reach) {
                let (right, down) = (col as f64 - x, row as f64 - y);
                let along = ((right * dx + down * dy) / squared_length).clamp(0.0, 1.0);
                let (off_x, off_y) = (right - along * dx, down - along * dy);
                if off_x * off_x + off_y * off_y <= reach * reach {
                    self.colours[row * self.side + col] = Some(colour);
                }
            }
        }
    }

    fn pixel(&self, x: usize, y: usize, margin: usize) -> SpritePixel {
        let (mut covered, mut sum) = (0, [0; 3]);
        for row in y * SAMPLES..(y + 1) * SAMPLES {
            for colour in self.colours[row * self.side + x * SAMPLES..][..SAMPLES].iter().flatten()
            {
                covered += 1;
                sum = [0, 1, 2].map(|at| sum[at] + u16::from(colour[at]));
            }
        }
        let offset = |at: usize| at as isize - margin as isize;
        SpritePixel { x: offset(x), y: offset(y), covered, sum }
    }
}

/// Each subpath as a polyline.
fn outlines(path: &str) -> Result<Vec<Vec<Point>>> {
    let refusal = || Error::Invalid(format!("a path takes M, L, Q, C and Z, not {path:?}"));
    let is_command = |letter: char| letter.is_ascii_uppercase();
    let mut outlines: Vec<Vec<Point>> = Vec::new();
    for (command, text) in path.matches(is_command).zip(path.split(is_command).skip(1)) {
        let words = text.split([' ', ',']).filter(|word| !word.is_empty());
        let numbers: Vec<f64> =
            words.map(|word| word.parse().map_err(|_| refusal())).collect::<Result<_>>()?;
        let (given, []) = numbers.as_chunks::<2>() else { return Err(refusal()) };
        match (command, outlines.last_mut()) {
            ("M", _) if !given.is_empty() => outlines.push(given.to_vec()),
            ("L", Some(outline)) => outline.extend(given),
            ("Z", Some(outline)) => outline.push(outline[0]),
            ("Q" | "C", Some(outline)) => {
                for controls in given.chunks(if command == "Q" { 2 } else { 3 }) {
                    let controls = [&outline[outline.len() - 1..], controls].concat();
                    outline.extend((1..=CURVE_PIECES).map(|piece| on_curve(&controls, piece)));
                }
            }
            _ => return Err(refusal()),
        }
    }
    Ok(outlines)
}

/// The end of a piece of a Bézier curve, by de Casteljau's rule.
fn on_curve(controls: &[Point], piece: u32) -> Point {
    let time = f64::from(piece) / f64::from(CURVE_PIECES);
    let mut points = controls.to_vec();
    while points.len() > 1 {
        let between =
            |pair: &[Point]| [0, 1].map(|i| pair[0][i] + (pair[1][i] - pair[0][i]) * time);
        points = points.windows(2).map(between).collect();
    }
    points[0]
}

/// A white RGB image. What is painted beyond its edges is cut off.
pub struct Canvas {
    width: usize,
    height: usize,
    bytes: Vec<u8>,
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Result<Self> {
        if !(1..=MAX_PIXELS).contains(&width.saturating_mul(height)) {
            return Err(Error::Invalid(format!("a PNG cannot be {width} by {height} pixels")));
        }
        Ok(Self { width, height, bytes: vec![u8::MAX; width * height * 3] })
    }

    /// Each box is a left, a top, a right and a bottom.
    pub fn fill(&mut self, boxes: &[[usize; 4]], colour: Colour) {
        let line = colour.repeat(self.width);
        for &[left, top, right, bottom] in boxes {
            let length = right.min(self.width).saturating_sub(left) * 3;
            for row in (top..bottom.min(self.height)).filter(|_| length > 0) {
                let start = (row * self.width + left) * 3;
                self.bytes[start..start + length].copy_from_slice(&line[..length]);
            }
        }
    }

    pub fn paint(&mut self, sprite: &Sprite, left: isize, top: isize) {
        const WHOLE: u16 = (SAMPLES * SAMPLES) as u16;
        for pixel in &sprite.pixels {
            // A negative place wraps to a huge one.
            let (x, y) = (left.wrapping_add(pixel.x) as usize, top.wrapping_add(pixel.y) as usize);
            if x < self.width && y < self.height {
                let under = &mut self.bytes[(y * self.width + x) * 3..][..3];
                for (byte, sum) in under.iter_mut().zip(pixel.sum) {
                    *byte = ((sum + u16::from(*byte) * (WHOLE - pixel.covered)) / WHOLE) as u8;
                }
            }
        }
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        // It leaves only corners and icons to encode, which makes the file half as large.
        encoder.set_filter(png::Filter::Paeth);
        let written = encoder.write_header().and_then(|mut it| it.write_image_data(&self.bytes));
        written.map_err(|error| Error::Invalid(error.to_string()))?;
        Ok(file)
    }
}
