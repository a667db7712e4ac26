"""The parameters of Gurobi's reference manual that are not in the solver's own table."""

import math

Value = int | float | str

#: The parameters that the Python interface implements.
INTERFACE: dict[str, Value] = {
    "OutputFlag": 1,
    "LogToConsole": 1,
    "LogFile": "",
    "ResultFile": "",
    "SolFiles": "",
    "SoftMemLimit": math.inf,
    "SolutionNumber": 0,
    "ObjNumber": 0,
    "ScenarioNumber": 0,
}

#: The parameters that have no effect, grouped by default value.
_IGNORED_BY_DEFAULT: list[tuple[Value, str]] = [
    (
        -1,
        """AggFill BarCorrectors BarHomogeneous BarOrder BQPCuts CliqueCuts ConcurrentMethod
        CoverCuts Crossover CrossoverBasis CSIdleTimeout CSQueueTimeout CutAggPasses CutPasses
        DegenMoves Disconnected DualImpliedCuts FlowCoverCuts FlowPathCuts FuncPieceRatio
        GomoryPasses GUBCoverCuts IISMethod ImpliedCuts InfProofCuts InheritParams LiftProjectCuts
        LPWarmStart MasterKnapsackCuts MinRelNodes MIPSepCuts MIQCPMethod MIRCuts MixingCuts
        ModKCuts MultiObjMethod MultiObjPre NetworkAlg NetworkCuts NLPHeur NodeMethod NonConvex
        NormAdjust OBBT ObjPassNumber OptimalityTarget PreDepRow PreDual PreMIQCPForm PrePasses
        PreQLinearize PreSOS1BigM PreSOS1Encoding PreSOS2BigM PreSOS2Encoding PreSparsify
        ProjImpliedCuts PSDCuts PumpPasses Quad RelaxLiftCuts RINS RLTCuts ScaleFlag Sifting
        SiftMethod SimplexPricing SolutionTarget StartNodeLimit StrongCGCuts SubMIPCuts
        TuneCriterion TuneMetric TuneResults VarBranch ZeroHalfCuts ZeroObjNodes""",
    ),
    (
        0,
        """BranchDir ConcurrentJobs CSBatchMode CSClientLog CSPriority CSTLSInsecure
        DistributedMIPJobs FixVarsInIndicators FuncPieces IgnoreNames ImproveStartGap InfUnbdInfo
        IntegralityFocus JSONSolDetail LicenseID MIPFocus NoRelHeurSolutions NoRelHeurTime
        NoRelHeurWork NumericFocus ObjScale PDHGGPU PreCrush QCPDual Record StartNumber
        ThreadLimit TuneCleanup TuneDynamicJobs TuneJobs TuneTargetMIPGap TuneTrials
        TuneUseFilename WLSTokenDuration""",
    ),
    (1, "Aggregate ConcurrentMIP DualReductions FuncNonlinear UpdateMode"),
    (
        math.inf,
        """ImproveStartNodes ImproveStartTime ImproveStartWork NodefileStart
        PDHGIterLimit StartTimeLimit StartWorkLimit TuneTimeLimit""",
    ),
    (
        1e-6,
        """BarQCPConvTol NLBarCFeasTol NLBarDFeasTol NLBarPFeasTol
        PDHGAbsTol PDHGConvTol PDHGRelTol PSDTol""",
    ),
    (
        "",
        """CloudAccessID CloudHost CloudPool CloudSecretKey ComputeServer ConcurrentSettings
        CSAPIAccessID CSAPISecret CSAppName CSAuthToken CSGroup CSManager CSRouter InputFile JobID
        MultiObjSettings NodefileDir ServerPassword TokenServer TuneBaseSettings
        TuneIgnoreSettings TuneParams UserName WLSAccessID WLSConfig WLSProxy WLSSecret WLSToken
        WorkerPassword WorkerPool""",
    ),
    (1000, "BarIterLimit NLBarIterLimit"),
    (1e6, "FeasRelaxBigM FuncMaxVal"),
    (1e-8, "BarConvTol"),
    (5, "DisplayInterval"),
    (1e-3, "FuncPieceError"),
    (1e-2, "FuncPieceLength"),
    (2**-7, "MarkowitzTol"),
    (15, "PartitionPlace"),
    (2e-4, "PerturbValue"),
    (60, "ServerTimeout"),
    (500, "SubMIPNodes"),
    (41954, "TSPort"),
    (2, "TuneOutput"),
    (5e-3, "TuneTargetTime"),
    (0.9, "WLSTokenRefresh"),
]

IGNORED = {name: default for default, names in _IGNORED_BY_DEFAULT for name in names.split()}
