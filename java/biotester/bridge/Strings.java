package biotester.bridge;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Many strings in one array of UTF-8, so that they cross in one step. The two marks never occur in UTF-8. */
final class Strings {
  private static final byte END = (byte) 0xFF;
  private static final byte NULL = (byte) 0xFE;

  private Strings() {}

  static byte[] pack(List<?> values) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    for (Object value : values) {
      packed.writeBytes(value == null ? new byte[] {NULL} : value.toString().getBytes(StandardCharsets.UTF_8));
      packed.write(END);
    }
    return packed.toByteArray();
  }

  static List<String> unpack(byte[] packed) {
    List<String> values = new ArrayList<>();
    for (int start = 0, end = 0; end < packed.length; end++) {
      if (packed[end] == END) {
        values.add(packed[start] == NULL ? null : new String(packed, start, end - start, StandardCharsets.UTF_8));
        start = end + 1;
      }
    }
    return values;
  }
}
