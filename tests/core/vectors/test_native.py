import subprocess
import sys


def test_the_embedding_runtime_survives_being_imported_after_the_vector_index():
    subprocess.run([sys.executable, "-c", "import wellworn.core.vectors.index, onnxruntime"], check=True)
