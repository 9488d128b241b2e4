format: dtcheck-formats
version: 1
formats:
  - {name: chip8, exponent_bits: 4, mantissa_bits: 3, bias: 11, specials: fnuz}
  - {name: tf32, exponent_bits: 8, mantissa_bits: 10}
  - {name: ue4m3, exponent_bits: 4, mantissa_bits: 3, specials: p3109, signed: false}
  - {name: e5m0, exponent_bits: 5, mantissa_bits: 0, specials: nan_only, signed: false}
  - {name: e3m0, exponent_bits: 3, mantissa_bits: 0, specials: finite, signed: false, zero: false}
