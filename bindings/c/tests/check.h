// What the C tests share. Each is given the path of the sample walk.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rcsf.h"

#define CHECK(holds)                                                                                  \
  do {                                                                                                \
    if (!(holds)) {                                                                                   \
      fprintf(stderr, "%s:%d: %s\nlast error: %s\n", __FILE__, __LINE__, #holds, rcsf_last_error()); \
      exit(1);                                                                                        \
    }                                                                                                 \
  } while (0)
#define OK(call) CHECK((call) == RCSF_STATUS_OK)
#define FAILS(status, call) CHECK((call) == RCSF_STATUS_##status && *rcsf_last_error())

static uint8_t walk[1 << 20];
static size_t walk_size;

static inline void read_walk(const char *path) {
  FILE *file = fopen(path, "rb");
  CHECK(file);
  walk_size = fread(walk, 1, sizeof walk, file);
  CHECK(walk_size > 0 && feof(file));
  fclose(file);
}

// With the walk as "walk.bvh".
static inline RcsfRequest *request_of(const char *options) {
  RcsfRequest *request;
  OK(rcsf_request_new(options, &request));
  OK(rcsf_request_add_file(request, "walk.bvh", walk, walk_size));
  return request;
}

static inline RcsfAsset *loaded(const char *options) {
  RcsfAsset *asset;
  RcsfRequest *request = request_of(options);
  OK(rcsf_request_load(request, &asset));
  rcsf_request_free(request);
  return asset;
}
