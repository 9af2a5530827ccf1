/* Runs an int8 classifier on the bytes of standard input, and prints the best class. */
#include <gannet/c_api.h>
#include <stdio.h>
#include <stdlib.h>

static int fail(const char* reason) {
  fprintf(stderr, "%s\n", reason);
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 2) return fail("usage: best_class MODEL < INPUT.raw");
  GannetPort input;
  GannetProgram* program = gannet_program_from_file(argv[1], NULL);
  if (!program || !gannet_input(program, 0, &input)) return fail(gannet_last_error());

  void* pixels = malloc(input.tensor.bytes);
  input.tensor.data = pixels;
  input.tensor.bytes = fread(pixels, 1, input.tensor.bytes, stdin);
  GannetTensor output;
  GannetRunner* runner = gannet_runner_new(program, 1);
  if (!runner || !gannet_run(runner, &input.tensor, 1, &output, 1)) return fail(gannet_last_error());
  if (output.type != GANNET_INT8) return fail("the output is not int8");

  const int8_t* scores = output.data;
  size_t best = 0;
  for (size_t i = 1; i < output.bytes; ++i) best = scores[i] > scores[best] ? i : best;
  printf("%zu\n", best);
  gannet_runner_free(runner);
  gannet_program_free(program);
  free(pixels);
}
