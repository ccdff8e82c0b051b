// Parses one large YAML file in parallel. The file is split before lines that look like entries of
// a section, and each chunk but the first is parsed under a placeholder key for that section.
// Splits are speculative and validated afterwards: one inside quotes or brackets causes a syntax
// error, and after any other invalid split the preceding chunk does not end in a block mapping with
// that indentation.
#include "yaml.h"

#include <stdatomic.h>

#include "compiler/platform/parallel.h"

// Overwrites the last bytes of the line before the split.
static const char PLACEHOLDER_KEY[] = "x:\n";
#define PLACEHOLDER_SIZE (sizeof PLACEHOLDER_KEY - 1)

typedef struct chunk {
    tn_text text;  // includes the bytes that the placeholder overwrites
    size_t indent; // of the line at the split; 0 for the first chunk
    tn_node root;
    uint64_t expansion;
} chunk;

typedef struct chunk_job {
    const tn_reader *file_reader;
    tn_yaml_chunk_reader *read;
    TN_ARRAY(chunk) chunks;
    tn_scratch *scratch; // for each worker
    atomic_bool has_failed;
} chunk_job;

static const char *find_next_line(const char *at) {
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

// Returns the indentation of `line`, or 0 if it starts with an indicator or is blank.
static size_t get_key_indent(const char *line) {
    size_t indent = strspn(line, " ");
    return strchr("\t\n#-?:,[]{}&*!|>%@`", line[indent]) ? 0 : indent;
}

// libyaml's marks count characters, so the placeholder may only overwrite single-byte ones.
static bool can_write_placeholder(const char *line) {
    return (uint8_t)(line[-2] | line[-3]) < 0x80;
}

static void split_into_chunks(chunk_job *job, tn_text text) {
    const char *line = text.data;
    const char *end = text.data + text.length;
    while (*line && get_key_indent(line) == 0) {
        line = find_next_line(line);
    }
    size_t indent = get_key_indent(line);
    for (chunk next = {.text = {text.data, 0}};;
         next = (chunk){{line - PLACEHOLDER_SIZE, 0}, .indent = indent}) {
        line = (size_t)(end - line) > TN_YAML_CHUNK_SIZE ? find_next_line(line + TN_YAML_CHUNK_SIZE)
                                                         : end;
        while (*line && !(get_key_indent(line) == indent && can_write_placeholder(line))) {
            line = find_next_line(line);
        }
        next.text.length = (size_t)(line - next.text.data);
        TN_PUSH(job->file_reader->arena, job->chunks, next);
        if (line == end) {
            return;
        }
    }
}

static void read_chunk(void *context, uint32_t index, uint32_t worker, tn_diagnostics *log) {
    chunk_job *job = context;
    chunk *current = &job->chunks.data[index];
    if (atomic_load(&job->has_failed)) {
        return;
    }
    tn_diagnostics discarded_log = {.arena = log->arena};
    tn_reader reader = *job->file_reader;
    reader.arena = log->arena;
    reader.log = &discarded_log;
    reader.scratch = job->scratch[worker];
    TN_ENSURE(reader.arena, reader.scratch.text, current->text.length);
    char *input = memcpy(reader.scratch.text.data, current->text.data, current->text.length);
    memcpy(input, PLACEHOLDER_KEY, index > 0 ? PLACEHOLDER_SIZE : 0);
    if (job->read(&reader, current->text, input) && reader.documents.count == 1) {
        current->root = reader.documents.data[0];
        current->expansion = reader.expanded_size - job->file_reader->expanded_size;
    } else {
        atomic_store(&job->has_failed, true);
    }
    job->scratch[worker] = reader.scratch;
}

static bool is_block_mapping(const tn_source *source, const tn_node *node, size_t indent) {
    size_t offset = node->location - source->start;
    const char *at = source->text.data + offset;
    return node->kind == TN_MAP && *at != '{' && offset >= indent &&
           node->location > node->key_location && strspn(at - indent, " ") == indent &&
           (offset == indent || *(at - indent - 1) == '\n');
}

static bool are_splits_valid(const chunk_job *job) {
    const tn_source *source = job->file_reader->include_stack[0];
    uint64_t size = source->text.length;
    bool is_valid =
        !atomic_load(&job->has_failed) && is_block_mapping(source, &job->chunks.data->root, 0);
    for (uint32_t i = 0; is_valid && i < job->chunks.count; i++) {
        const chunk *current = &job->chunks.data[i];
        size += current->expansion;
        is_valid =
            i == 0 ||
            (is_block_mapping(source, current->root.children, current->indent) &&
             is_block_mapping(source, &current[-1].root.children[current[-1].root.length - 1],
                              current->indent));
    }
    return is_valid && size <= TN_MAX_SOURCE_SIZE;
}

static tn_node join_chunks(tn_reader *reader, const chunk_job *job) {
    TN_ASSERT(job->chunks.count > 1);
    tn_node_array *open = &reader->scratch.stack;
    tn_node root = job->chunks.data->root;
    open->count = 0;
    tn_reader_push_children(reader, &root);
    for (uint32_t next = 1; next < job->chunks.count;) {
        // The last section continues until a chunk starts another.
        tn_node section = open->data[--open->count];
        uint32_t first = open->count;
        const tn_node *later_root;
        tn_reader_push_children(reader, &section);
        do {
            later_root = &job->chunks.data[next++].root;
            tn_reader_push_children(reader, later_root->children);
        } while (later_root->length == 1 && next < job->chunks.count);
        tn_reader_close_collection(reader, &section, first);
        tn_reader_push_node(reader, &section);
        for (uint32_t i = 1; i < later_root->length; i++) {
            tn_reader_push_node(reader, &later_root->children[i]);
        }
    }
    tn_reader_close_collection(reader, &root, 0);
    return root;
}

bool tn_read_yaml_in_parallel(tn_reader *reader, tn_yaml_chunk_reader *read) {
    tn_text text = reader->include_stack[0]->text;
    uint32_t threads = reader->options->threads;
    if (text.length < TN_YAML_MIN_CHUNKS * TN_YAML_CHUNK_SIZE ||
        tn_get_worker_count(threads, 2) < 2) {
        return false;
    }
    chunk_job job = {.file_reader = reader, .read = read};
    split_into_chunks(&job, text);
    if (job.chunks.count < 2) {
        return false;
    }
    job.scratch = TN_NEW(reader->arena, tn_scratch, tn_get_worker_count(threads, job.chunks.count));
    tn_run_jobs(reader->log, threads, job.chunks.count, read_chunk, &job);
    if (!are_splits_valid(&job)) {
        return false;
    }
    tn_node root = join_chunks(reader, &job);
    TN_PUSH(reader->arena, reader->documents, root);
    return true;
}
