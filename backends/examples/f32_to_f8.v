// Converts f32 to f8e4m3fn in one cycle. It rounds to nearest even, and overflows to NaN.
module f32_to_f8 (
    input clock,
    input [31:0] in,
    output reg [7:0] out
);
  localparam LEAST_NORMAL = 121;  // 2^-6, as an exponent field of f32
  localparam NAN = 7'h7f;

  wire [7:0] exponent = in[30:23];
  wire is_normal = exponent >= LEAST_NORMAL;

  // A subnormal result loses one more bit for each binade. From 5 on, it rounds to zero.
  wire [7:0] shift = is_normal ? 0 : LEAST_NORMAL - exponent;
  wire [27:0] aligned = {1'b1, in[22:0], 4'b0} >> shift;

  wire [3:0] kept = aligned[27:24];
  wire guard = aligned[23];
  wire sticky = |aligned[22:0];
  wire round_up = guard & (sticky | kept[0]);

  // The leading one, and a carry from rounding, each add one to the exponent field.
  wire [7:0] binade = is_normal ? exponent - LEAST_NORMAL : 0;
  wire [11:0] magnitude = {binade, 3'b0} + kept + round_up;

  always @(posedge clock) out <= {in[31], magnitude < NAN ? magnitude[6:0] : NAN};
endmodule
