# Reads readelf's lists of glibc's symbols, each after a line `library NAME`. Writes NAME.s and
# NAME.versions, which define each symbol in the version and the library that glibc 2.28 has it in.

BEGIN {
  NEWEST = 28
  # Rust asks for these weakly, and does without. A version would make them a need.
  optional = "pidfd_getpid pidfd_spawnp posix_spawn_file_actions_addchdir_np posix_spawn_file_actions_addchdir"
  split(replaced " " optional, words)
  for (n in words) left_out[words[n]]
}

$1 == "library" { library = $2 }

# The columns: number, address, size, type, binding, visibility, section, name@version.
$NF ~ /@GLIBC_2\./ && $7 != "UND" && $4 != "TLS" {
  name = version = $NF
  sub(/@.*/, "", name)
  sub(/.*@/, "", version)
  split(version, part, ".")
  age = part[2] + part[3] / 100
  if ($NF ~ /@@/) default_age[name] = age
  # The newest that is old enough, or else the oldest.
  rank = age <= NEWEST ? age : -age
  if (name in left_out || (name in best && best[name] >= rank)) next
  best[name] = rank
  versions[name] = version
  homes[name] = library
  sizes[name] = $4 == "OBJECT" ? $3 : 0
}

# glibc 2.28 looks for a symbol only in the library that had it when the caller was linked.
function home(name) {
  if (homes[name] != "libc.so.6" || default_age[name] < 32 || best[name] < 0) return homes[name]
  if (name ~ /^dl/) return "libdl.so.2"
  if (name ~ /^(_*pthread|sem|thrd|mtx|cnd|tss)_/) return "libpthread.so.0"
  if (name ~ /^(aio|lio|mq|shm|timer)_/) return "librt.so.1"
  return homes[name]
}

END {
  for (name in best) {
    library = home(name)
    kind = sizes[name] ? ".data; .type %s, @object" : ".text; .type %s, @function"
    printf(kind "; .globl %s; .balign 8; %s: .zero 8; .size %s, %s\n", name, name, name, name, sizes[name]) >(library ".s")
    members[library, versions[name]] = members[library, versions[name]] name "; "
  }
  for (key in members) {
    split(key, part, SUBSEP)
    print part[2] " { " members[key] "};" >(part[1] ".versions")
  }
}
