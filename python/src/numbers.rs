//! Python's integers as the library's, and back. PyO3 converts only an older `num-bigint`.

use std::time::Duration;

use pyo3::{
    prelude::*,
    types::{IntoPyDict, PyFloat, PyInt, PyString},
};
use sparselife::{BigInt, BigUint, Bounds, Engine, Options, parse_count};

use crate::{
    convert::SetIf,
    error::{Failure, Result},
};

/// The library's limit on a count, which also bounds the depth of a pattern's quadtree.
const MAX_BITS: u64 = 65_000;

/// A whole number of any size.
pub struct Int(pub BigInt);

impl Int {
    pub fn new(number: impl Into<BigInt>) -> Self {
        Self(number.into())
    }
}

impl FromPyObject<'_, '_> for Int {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(small) = object.extract::<i64>() {
            return Ok(Self::new(small));
        }
        let py = object.py();
        let number = py.import("operator")?.call_method1("index", (object,))?;
        let bits: u64 = number.call_method0("bit_length")?.extract()?;
        if bits > MAX_BITS {
            let message = format!("too large: a number must be below 2**{MAX_BITS}");
            return Err(Failure::too_large(message).into());
        }
        let signed = [("signed", true)].into_py_dict(py)?;
        let bytes = number.call_method("to_bytes", (bits / 8 + 1, "little"), Some(&signed))?;
        Ok(Self(BigInt::from_signed_bytes_le(bytes.extract()?)))
    }
}

impl<'py> IntoPyObject<'py> for Int {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if let Ok(small) = i64::try_from(&self.0) {
            return Ok(small.into_pyobject(py)?.into_any());
        }
        let signed = [("signed", true)].into_py_dict(py)?;
        let arguments = (self.0.to_signed_bytes_le(), "little");
        py.get_type::<PyInt>()
            .call_method("from_bytes", arguments, Some(&signed))
    }
}

/// A number of things: an integer, text such as `"2^40"`, or a float that is surely exact.
pub struct Count(pub BigUint);

impl Count {
    /// The count as a limit, which past 64 bits is as good as none.
    pub fn saturated(self) -> u64 {
        u64::try_from(&self.0).unwrap_or(u64::MAX)
    }

    pub fn into_usize(self) -> usize {
        usize::try_from(&self.0).unwrap_or(usize::MAX)
    }

    pub fn into_u32(self) -> u32 {
        u32::try_from(&self.0).unwrap_or(u32::MAX)
    }
}

impl FromPyObject<'_, '_> for Count {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let number = if let Ok(text) = object.cast::<PyString>() {
            let text = text.to_str()?;
            parse_count(text)
                .map_err(|error| Failure::new(format!("{text:?}: {error}")))?
                .into()
        } else if let Ok(float) = object.cast::<PyFloat>() {
            exact(float.value())?
        } else {
            object.extract::<Int>()?.0
        };
        let count = number
            .try_into()
            .map_err(|_| Failure::new("a count cannot be negative"))?;
        Ok(Self(count))
    }
}

/// `1e6` is a million, but `1e30` is not 10^30.
fn exact(float: f64) -> Result<BigInt> {
    if float.fract() == 0.0 && float.abs() <= (1u64 << f64::MANTISSA_DIGITS) as f64 {
        return Ok((float as i64).into());
    }
    Err(Failure::new(format!(
        "{float:e} is not an exact whole number; give an integer, such as 10**30"
    )))
}

/// A rectangle as `(x, y, width, height)`.
pub type Region = (Int, Int, Count, Count);

pub fn bounds_of((x, y, width, height): Region) -> Bounds {
    Bounds {
        x: x.0,
        y: y.0,
        width: width.0,
        height: height.0,
    }
}

pub type Rectangle = (Int, Int, Int, Int);

pub fn rectangle(
    Bounds {
        x,
        y,
        width,
        height,
    }: Bounds,
) -> Rectangle {
    (Int(x), Int(y), Int::new(width), Int::new(height))
}

/// A time in seconds.
pub struct Seconds(pub Duration);

impl FromPyObject<'_, '_> for Seconds {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.extract::<f64>()? {
            seconds @ 0.0.. => Ok(Self(
                Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX),
            )),
            seconds => Err(Failure::new(format!("a time cannot be {seconds} seconds")).into()),
        }
    }
}

/// The engine, the threads and the memory in bytes.
pub type Resources = (String, Option<Count>, Option<Count>);

pub fn options((engine, threads, memory): Resources) -> Result<Options> {
    let options = Options::new().engine(engine.parse::<Engine>()?);
    let options = options.set_if(threads.map(Count::into_usize), Options::threads);
    Ok(options.set_if(memory.map(Count::into_usize), Options::memory))
}
