// Drives f32_to_f8 with each call of an exported case, and writes the files for `dtcheck judge`.
//
//   dtcheck oracle export --to vectors --format hex cast/f32/f8e4m3fn/values
//   iverilog -g2012 -o bench f32_to_f8_bench.v f32_to_f8.v
//   vvp bench +case=vectors/cast/f32/f8e4m3fn/values
//   dtcheck judge vectors
module bench;
  localparam MOST_WORDS = 1 << 18;

  reg [31:0] inputs[0:MOST_WORDS-1];
  reg [7:0] outputs[0:MOST_WORDS-1];

  reg clock = 0;
  reg [31:0] in;
  wire [7:0] out;
  f32_to_f8 converter (
      .clock(clock),
      .in(in),
      .out(out)
  );

  string folder, path;
  integer call, file, count, i;

  initial begin
    if (!$value$plusargs("case=%s", folder)) $fatal(1, "name the case's folder with +case=DIR");

    // The calls are numbered from 0.
    call = 0;
    forever begin
      path = $sformatf("%s/%0d.in0.hex", folder, call);
      file = $fopen(path, "r");
      if (file == 0 && call == 0) $fatal(1, "cannot read %s", path);
      if (file == 0) $finish;

      // The first line gives the dtype and the shape.
      if ($fscanf(file, "// f32 [%d]", count) != 1 || count > MOST_WORDS)
        $fatal(1, "%s is no vector of up to %0d f32", path, MOST_WORDS);
      $fclose(file);
      $readmemh(path, inputs, 0, count - 1);

      for (i = 0; i < count; i = i + 1) begin
        in = inputs[i];
        #1 clock = 1;
        #1 clock = 0;
        outputs[i] = out;
      end
      $writememh($sformatf("%s/%0d.out0.actual.hex", folder, call), outputs, 0, count - 1);
      call = call + 1;
    end
  end
endmodule
