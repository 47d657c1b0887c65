package biotester.bridge;

import java.lang.reflect.InvocationTargetException;

/** What went wrong in a plug-in, in words for the user. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The plug-in at fault, or null. */
  public final String culprit;
  /** The position of the example within the call, or -1. */
  public int index = -1;
  /** The example and its place, when only Java knows them. */
  public String where;

  Failure(Class<?> plugin, String message, Throwable cause) {
    super(message, cause);
    culprit = plugin == null ? null : plugin.getName();
  }

  static Failure of(Class<?> plugin, Throwable thrown) {
    while (thrown.getCause() != null
        && (thrown instanceof InvocationTargetException || thrown instanceof ExceptionInInitializerError)) {
      thrown = thrown.getCause();
    }
    if (thrown instanceof Failure) {
      return (Failure) thrown;
    }
    return new Failure(plugin, thrown + line(plugin, thrown.getStackTrace()) + advice(thrown), thrown);
  }

  /** The innermost line in the plug-in's own class, or else the innermost outside the JDK and this bridge. */
  static String line(Class<?> plugin, StackTraceElement[] frames) {
    StackTraceElement best = null;
    for (StackTraceElement frame : frames) {
      String owner = frame.getClassName();
      if (plugin != null && (owner.equals(plugin.getName()) || owner.startsWith(plugin.getName() + "$"))) {
        best = frame;
        break;
      }
      if (best == null && !owner.matches("(java|jdk|sun|org\\.jpype|biotester\\.bridge)\\..*")) {
        best = frame;
      }
    }
    if (best == null) {
      return "";
    }
    return best.getFileName() == null || best.getLineNumber() < 0
        ? " (in " + best.getClassName() + "." + best.getMethodName() + ")"
        : " (" + best.getFileName() + ", line " + best.getLineNumber() + ")";
  }

  private static String advice(Throwable thrown) {
    if (thrown instanceof NoClassDefFoundError || thrown instanceof ClassNotFoundException) {
      boolean lbj = String.valueOf(thrown.getMessage()).startsWith("LBJ2");
      return ". Add the jar that holds this class to --classpath"
          + (lbj ? "; a trained LBJ2 model needs both LBJ2Library.jar and LBJ2.jar." : ".");
    }
    if (thrown instanceof UnsupportedClassVersionError) {
      return ". Point JAVA_HOME at a newer Java.";
    }
    return thrown instanceof OutOfMemoryError ? ". Give Java more memory, as with --jvm-option=-Xmx8g." : "";
  }
}
