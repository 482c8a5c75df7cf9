// An upload queue's job: bytes in, bytes and a report out, within limits.
// Usage: upload MOTION.bvh OUT.glb

#include <stdio.h>
#include <stdlib.h>

#include "rcsf.h"

static const char *OPTIONS = "{\"input\": \"upload.bvh\", \"onto\": \"mannequin\", \"output\": \"result.glb\","
                             " \"limit\": {\"seconds\": 600, \"input_bytes\": 50000000}}";

static void show_progress(void *log, const char *stage, uint64_t done, uint64_t total) {
  if (done == 0 && total > 0) fprintf((FILE *)log, "%s\n", stage);
}

// The caller frees the bytes.
static uint8_t *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file) return NULL;
  long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  uint8_t *bytes = length > 0 ? (uint8_t *)malloc((size_t)length) : NULL;
  rewind(file);
  *size = bytes ? fread(bytes, 1, (size_t)length, file) : 0;
  fclose(file);
  return bytes;
}

static int write_file(const char *path, RcsfFile content) {
  FILE *file = fopen(path, "wb");
  int is_whole = file && fwrite(content.bytes, 1, content.size, file) == content.size;
  return file && fclose(file) == 0 && is_whole;
}

int main(int argc, char **argv) {
  size_t size = 0;
  uint8_t *upload = argc == 3 ? read_file(argv[1], &size) : NULL;
  if (!upload) {
    fputs("usage: upload MOTION.bvh OUT.glb\n", stderr);
    return 2;
  }

  RcsfRequest *request = NULL;
  RcsfResponse *response = NULL;
  RcsfFile result;
  const char *report = NULL;
  RcsfStatus status = rcsf_request_new(OPTIONS, &request);
  if (!status) status = rcsf_request_add_file(request, "upload.bvh", upload, size);
  if (!status) status = rcsf_request_set_progress(request, show_progress, stderr);
  if (!status) status = rcsf_request_run(request, "retarget", &response);
  if (!status) status = rcsf_response_file(response, 0, &result);
  if (!status) status = rcsf_response_report(response, &report);
  puts(status ? rcsf_last_error_json() : report);

  int is_done = !status && write_file(argv[2], result);
  rcsf_response_free(response);
  rcsf_request_free(request);
  free(upload);
  return is_done ? 0 : 1;
}
