package io.pgreflex.source.csv;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAlias;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.copy.TextInput;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the trigger {@code csv}.
 *
 * @param stream whether the file comes in batches rather than as one message
 * @param batch how many rows a message has at most. This key implies {@code stream}
 * @param columns the names of the fields, with commas between them, in place of the header's
 * @param header false if the first line is a row; {@code columns} is then required
 * @param nullText the text that stands for null, in place of an empty field without quotes
 */
public record CsvSettings(
    Path path,
    @Nullable Boolean stream,
    @Nullable Integer batch,
    @Nullable Boolean header,
    @Nullable String columns,
    @Nullable String delimiter,
    @Nullable String quote,
    @JsonAlias("null") @Nullable String nullText,
    @Nullable String encoding)
    implements SourceSettings {
  static final int WHOLE_FILE = Integer.MAX_VALUE;

  public CsvSettings {
    BadSetting.requireBetween(batch, 1, 1_000_000, "batch");
    delimiter = TextInput.character(delimiter, "delimiter");
    quote = TextInput.character(quote, "quote");
    var unused = TextInput.charset(encoding);
    if (batch != null && Boolean.FALSE.equals(stream)) {
      throw new BadSetting("batch needs stream to be true.", "batch");
    }
    if (Boolean.FALSE.equals(header) && columns == null) {
      throw new BadSetting("Without a header, name the fields in columns.", "header");
    }
    if (requireNonNullElse(delimiter, ",").equals(requireNonNullElse(quote, "\""))) {
      throw new BadSetting("The delimiter and the quote must differ.", "delimiter");
    }
  }

  @Override
  public Source create(String id) {
    return (saved, acceptGap) -> new CsvCapture(id, this, CsvPass.resume(this, saved, acceptGap));
  }

  @Override
  public List<String> tracked() {
    return List.of("file " + path);
  }

  int rowsPerMessage() {
    return requireNonNullElse(batch, Boolean.TRUE.equals(stream) ? 1000 : WHOLE_FILE);
  }
}
