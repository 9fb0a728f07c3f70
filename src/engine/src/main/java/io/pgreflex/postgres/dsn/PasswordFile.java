package io.pgreflex.postgres.dsn;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a password in libpq's password file, whose lines are host:port:database:user:password. */
public final class PasswordFile {
  private static final String FIELD = "((?:[^:\\\\]++|\\\\.?)*+)";
  private static final Pattern LINE = Pattern.compile("(?!#)" + (FIELD + ":").repeat(4) + FIELD);

  private PasswordFile() {}

  public static Optional<String> find(Endpoint endpoint) {
    return file(endpoint).filter(PasswordFile::isPrivate).stream()
        .flatMap(file -> ConnectionFiles.text(file, "password file").lines())
        .map(LINE::matcher)
        .filter(line -> line.lookingAt() && isFor(endpoint, line))
        .map(line -> unescape(line.group(5)))
        .findFirst();
  }

  /** The remedy for when the server asks for a password and there is none. */
  public static String remedy(Endpoint endpoint) {
    String usual = "Give it in the dsn, in password, or in PGPASSWORD.";
    Path file = file(endpoint).orElse(null);
    if (file == null) {
      return usual;
    } else if (!Files.isRegularFile(file)) {
      return "The password file %s does not exist. %s".formatted(file, usual);
    }
    return isPrivate(file)
        ? "No line of %s is for this connection. %s".formatted(file, usual)
        : "%s is not used, as others have access to it. Run: chmod 600 %1$s".formatted(file);
  }

  private static Optional<Path> file(Endpoint endpoint) {
    return endpoint.file(LibpqKeyword.PASSFILE, ".pgpass");
  }

  private static boolean isFor(Endpoint endpoint, Matcher line) {
    Endpoint.Server server = endpoint.current();
    boolean local = server.isSocket() && line.group(1).equals("localhost");
    String host = local ? "localhost" : server.name();
    var wanted = List.of(host, String.valueOf(server.port()), endpoint.database(), endpoint.user());
    for (int i = 0; i < wanted.size(); i++) {
      String field = line.group(i + 1);
      if (!field.equals("*") && !unescape(field).equals(wanted.get(i))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isPrivate(Path file) {
    try {
      return Files.getPosixFilePermissions(file).stream()
          .map(PosixFilePermission::name)
          .allMatch(permission -> permission.startsWith("OWNER"));
    } catch (UnsupportedOperationException windows) {
      return Files.exists(file);
    } catch (IOException missing) {
      return false;
    }
  }

  private static String unescape(String field) {
    return field.replaceAll("\\\\(.)", "$1");
  }
}
