from pathlib import Path

from setuptools import find_packages, setup

setup(
    name="mtm_tf",
    version="0.1.0",
    description="Machine translation adapted to a purpose, in TensorFlow and Keras",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    # TensorFlow has no build for 3.15.
    python_requires=">=3.14,<3.15",
    packages=find_packages(include=["mtm_tf", "mtm_tf.*"]),
    package_data={"": ["py.typed", "*.yaml", "*.jinja", "*.tsv"]},
    install_requires=[
        "absl-py>=2.5,<3",
        "babel>=2.19,<3",
        "defusedxml>=0.7,<1",
        "filelock>=4.7,<5",
        "h5py>=3.15,<4",
        "huggingface_hub>=2.9,<3",
        # TensorFlow Datasets imports it without declaring it.
        "importlib_resources>=7.1,<8",
        "jinja2>=3.1,<4",
        "jmespath>=1.1,<2",
        # keras-nlp 0.32 does not import with Keras 3.16.
        "keras>=3.15.1,<3.16",
        "keras-nlp>=0.32,<0.33",
        "matplotlib>=3.11,<4",
        "ml_dtypes>=0.7,<1",
        # TensorFlow 2.22 does not import with NumPy 2.6.
        "numpy>=2.5,<2.6",
        "openpyxl>=3.1,<4",
        "packaging>=26.4",
        "polib>=1.2,<2",
        "pooch>=1.9,<2",
        "protobuf>=7.37",
        "pydantic>=2.14,<3",
        "pyyaml>=6.0,<7",
        "rapidfuzz>=4.1,<5",
        "regex>=2027.1",
        "requests>=2.34,<3",
        "rich>=15.0,<16",
        "sacrebleu>=2.6,<2.7",
        "safetensors>=0.8,<1",
        "sentencepiece>=0.2.3,<0.3",
        "tenacity>=9.2,<10",
        "tensorboard>=2.22,<2.23",
        "tensorflow>=2.22.1,<2.23",
        "tensorflow-datasets>=4.9.10,<4.10",
        "tensorflow-text>=2.22,<2.23",
        # keras-nlp's byte-pair tokenizer fails with 1.0.
        "tokenizers>=0.23,<1",
        "urllib3>=2.8,<3",
        "wrapt>=2.5,<3",
        "xlsxwriter>=3.3,<4",
    ],
    extras_require={
        "ctranslate2": ["ctranslate2>=4.9,<5"],
        "dev": [
            "import-linter>=2.18,<3",
            "mypy>=2.5,<2.6",
            "pytest>=9.2,<10",
            "pytest-xdist>=3.9,<4",
            "ruff>=0.17,<0.18",
            "scikit-learn>=1.10,<2",
            "types-jmespath>=1.1,<2",
            "types-PyYAML>=6.0,<7",
            "types-requests>=2.33,<3",
        ],
        # CUDA, cuDNN and NCCL.
        "gpu": ["tensorflow[and-cuda]>=2.22.1,<2.23"],
        # Only to read pytorch_model.bin.
        "torch": ["torch>=2.16"],
    },
    entry_points={"console_scripts": ["mtm = mtm_tf.cli.main:main"]},
)
