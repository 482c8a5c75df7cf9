// Commands on bytes: results, refusals, limits, cancellation and misuse.

#include <pthread.h>

#include "check.h"

static const char *RETARGET = "{\"input\": \"walk.bvh\", \"onto\": \"mannequin\", \"output\": \"out.gltf\"}";

// Frees the request.
static RcsfResponse *run(RcsfRequest *request, const char *command) {
  RcsfResponse *response;
  OK(rcsf_request_run(request, command, &response));
  rcsf_request_free(request);
  return response;
}

static RcsfStatus refusal(RcsfRequest *request, const char *command) {
  RcsfResponse *response = (RcsfResponse *)walk;
  RcsfStatus status = rcsf_request_run(request, command, &response);
  CHECK(response == NULL);
  rcsf_request_free(request);
  return status;
}

static int says(const RcsfResponse *response, const char *words) {
  const char *report;
  OK(rcsf_response_report(response, &report));
  return strstr(report, words) != NULL;
}

static int passed(const RcsfResponse *response) {
  int verdict = -1;
  OK(rcsf_response_passed(response, &verdict));
  return verdict;
}

static void one_result_s_files_are_the_next_request_s_input(void) {
  RcsfResponse *first = run(request_of(RETARGET), "retarget");
  RcsfRequest *next = request_of("{\"input\": \"out.gltf\", \"to\": \"ue5\"}");
  size_t count;
  RcsfFile file;
  OK(rcsf_response_file_count(first, &count));
  CHECK(count == 2 && passed(first) && says(first, "\"clips\":[{\"name\":\"walk\""));
  for (size_t index = 0; index < count; index++) {
    OK(rcsf_response_file(first, index, &file));
    OK(rcsf_request_add_file(next, file.name, file.bytes, file.size));
  }
  FAILS(INVALID_OPTION, rcsf_response_file(first, count, &file));
  rcsf_response_free(first);

  RcsfAsset *converted;
  RcsfResponse *second = run(next, "convert");
  OK(rcsf_response_asset(second, &converted));
  rcsf_response_free(second);
  const char *profiles[] = {"{\"input\": \"hero\", \"as\": \"mixamo\"}", "{\"input\": \"hero\", \"as\": \"ue5\"}"};
  for (int is_valid = 0; is_valid < 2; is_valid++) {
    RcsfRequest *request = request_of(profiles[is_valid]);
    OK(rcsf_request_add_asset(request, "hero", converted));
    RcsfResponse *verdict = run(request, "validate");
    CHECK(passed(verdict) == is_valid && says(verdict, is_valid ? "\"valid\":true" : "\"valid\":false"));
    rcsf_response_free(verdict);
  }
  rcsf_asset_free(converted);
}

static void each_refusal_has_its_status(void) {
  RcsfRequest *request = request_of(RETARGET);
  OK(rcsf_request_add_file(request, "walk.bvh", walk, 200));
  FAILS(CORRUPT, refusal(request, "retarget"));
  CHECK(strstr(rcsf_last_error(), "walk.bvh") && strstr(rcsf_last_error_json(), "\"kind\":\"corrupt\""));

  const char *wedge = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4";
  request = request_of("{\"input\": \"wedge\", \"output\": \"out.glb\"}");
  OK(rcsf_request_add_file(request, "wedge", (const uint8_t *)wedge, strlen(wedge)));
  FAILS(NO_HUMANOID, refusal(request, "rig"));

  FAILS(IO, refusal(request_of("{\"input\": \"other.bvh\"}"), "convert"));
  FAILS(UNSUPPORTED, refusal(request_of("{\"input\": \"walk.bvh\", \"output\": \"out.doc\"}"), "convert"));
  FAILS(OVER_BUDGET, refusal(request_of("{\"input\": \"walk.bvh\", \"limit\": {\"nodes\": 5}}"), "convert"));
  FAILS(INVALID_OPTION, refusal(request_of("{\"input\": \"walk.bvh\", \"speed\": 2}"), "convert"));
  FAILS(INVALID_OPTION, refusal(request_of(NULL), "dance"));
}

static void *cancel(void *request) {
  OK(rcsf_request_cancel(request));
  return NULL;
}

static void cancel_from_another_thread(void *request, const char *stage, uint64_t done, uint64_t total) {
  pthread_t thread;
  CHECK(done <= total);
  if (strcmp(stage, "retargeting") != 0) return;
  CHECK(pthread_create(&thread, NULL, cancel, request) == 0 && pthread_join(thread, NULL) == 0);
}

static void work_is_cancelled_while_it_runs(void) {
  RcsfRequest *request = request_of(RETARGET);
  OK(rcsf_request_set_progress(request, cancel_from_another_thread, request));
  FAILS(CANCELLED, refusal(request, "retarget"));
  CHECK(strstr(rcsf_last_error(), "while retargeting"));
}

static void null_pointers_are_errors(void) {
  RcsfRequest *request = request_of(NULL), *none;
  RcsfResponse *response;
  RcsfAsset *asset;
  RcsfFile file;
  const char *report;
  size_t count;
  int verdict;
  FAILS(NULL_POINTER, rcsf_request_new("{}", NULL));
  FAILS(INVALID_OPTION, rcsf_request_new("{", &none));
  FAILS(INVALID_OPTION, rcsf_request_new("{\"to\": \"\xff\"}", &none));
  FAILS(NULL_POINTER, rcsf_request_add_file(NULL, "a", walk, 1));
  FAILS(NULL_POINTER, rcsf_request_add_file(request, NULL, walk, 1));
  FAILS(NULL_POINTER, rcsf_request_add_file(request, "a", NULL, 1));
  FAILS(INVALID_OPTION, rcsf_request_add_file(request, "a", walk, SIZE_MAX));
  FAILS(NULL_POINTER, rcsf_request_add_asset(request, "a", NULL));
  FAILS(NULL_POINTER, rcsf_request_set_progress(NULL, NULL, NULL));
  FAILS(NULL_POINTER, rcsf_request_cancel(NULL));
  FAILS(NULL_POINTER, rcsf_request_run(NULL, "standards", &response));
  FAILS(NULL_POINTER, rcsf_request_run(request, NULL, &response));
  FAILS(NULL_POINTER, rcsf_request_run(request, "standards", NULL));
  FAILS(NULL_POINTER, rcsf_request_load(NULL, &asset));
  FAILS(NULL_POINTER, rcsf_response_report(NULL, &report));
  FAILS(NULL_POINTER, rcsf_response_passed(NULL, &verdict));
  FAILS(NULL_POINTER, rcsf_response_file_count(NULL, &count));
  FAILS(NULL_POINTER, rcsf_response_file(NULL, 0, &file));
  FAILS(NULL_POINTER, rcsf_response_asset(NULL, &asset));
  rcsf_request_free(request);
  rcsf_request_free(NULL);
  rcsf_response_free(NULL);
}

int main(int argc, char **argv) {
  CHECK(argc == 2 && *rcsf_last_error() == '\0' && strchr(rcsf_version(), '.'));
  read_walk(argv[1]);
  one_result_s_files_are_the_next_request_s_input();
  each_refusal_has_its_status();
  work_is_cancelled_while_it_runs();
  null_pointers_are_errors();
  return 0;
}
